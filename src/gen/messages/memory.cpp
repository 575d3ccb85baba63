#include "gen/messages/memory.h"

#include <algorithm>

#include "gen/messages/sender.h"

namespace cruller::gen {
namespace {

constexpr uint32_t shared_local_surface = 254;

constexpr uint32_t surface_of(Space space) { return space == Space::local ? shared_local_surface : window_surface; }
constexpr Effect read_effect(Space space) { return space == Space::constant ? Effect::none : Effect::reads; }

constexpr MovedMessage untyped_read{data_port_0, 5, 1};
constexpr MovedMessage untyped_atomic{data_port_0, 6, 2};
constexpr MovedMessage untyped_write{data_port_0, 13, 9};

enum DataPort0Type : uint32_t {
  unaligned_block_read = 1 << 14,
  byte_read = 4 << 14,
  memory_fence = 7 << 14,
  byte_write = 12 << 14
};

/// 8, 16 or 32 dwords at a scalar address.
Operands read_block(Builder& builder, Space space, const Operand& address, unsigned count) {
  const Operand header = builder.new_block(1);
  builder.write_unmasked(8, Opcode::mov, header, immediate(0));
  builder.copy(header.plus(8), address);
  const Operand response = builder.new_block(count / 8);
  const uint32_t size_code = std::countr_zero(count) - 1;
  send_block(builder, data_port_0,
             lengths(1, count / 8) | header_present | unaligned_block_read | size_code << 8 | surface_of(space),
             read_effect(space), response, header);
  Operands values;
  for (unsigned i = 0; i < count; ++i) values.push_back(response.plus(4 * i));
  return values;
}

/// Calls `visit` with the start, the registers and the descriptor of each message that a transfer of scratch takes.
template <class Visit>
void for_each_scratch_message(unsigned offset, unsigned size, const Visit& visit) {
  for (unsigned done = 0; done < size;) {
    // Gen7 and Gen8 code larger sizes differently.
    const unsigned registers = size - done >= 2 * register_size ? 2 : 1;
    visit(done, registers, header_present | scratch_category | (registers - 1) << 12 | (offset + done) / register_size);
    done += registers * register_size;
  }
}

}  // namespace

Operands read_dwords(Builder& builder, Space space, const Operand& address, unsigned count) {
  Operands values;
  while (values.size() < count) {
    const Operand at = builder.add(address, immediate(4 * values.size()));
    const unsigned left = count - values.size();
    Operands more;
    if (address.is_scalar() && left >= 8 && space != Space::local) {
      more = read_block(builder, space, at, std::min(std::bit_floor(left), 32U));
    } else {
      Sender sender(builder, !address.is_scalar());
      const unsigned channels = std::min(left, 4U);
      const uint32_t control =
          (sender.is_simd16() ? 1 : 2) << 12 | disabled_channels(channels) << 8 | surface_of(space);
      more = sender.send(untyped_read.on(builder.generation(), control), read_effect(space), {at}, {}, channels);
    }
    values.insert(values.end(), more.begin(), more.end());
  }
  return values;
}

void write_dwords(Builder& builder, Space space, const Operand& address, std::span<const Operand> data) {
  Sender sender(builder, !address.is_scalar() || any_varying(data));
  const uint32_t control = (sender.is_simd16() ? 1 : 2) << 12 | disabled_channels(data.size()) << 8 | surface_of(space);
  sender.send(untyped_write.on(builder.generation(), control), Effect::writes, {address}, {data.begin(), data.end()},
              0);
}

Operand read_bytes(Builder& builder, Space space, const Operand& address, unsigned size) {
  Sender sender(builder, !address.is_scalar());
  const uint32_t descriptor = byte_read | size / 2 << 10 | sender.is_simd16() << 8 | surface_of(space);
  return sender.send({.function = data_port_0, .descriptor = descriptor}, read_effect(space), {address}, {}, 1)[0].as(
      integer_type(size, false));
}

void write_bytes(Builder& builder, Space space, const Operand& address, const Operand& data, unsigned size) {
  Sender sender(builder, !address.is_scalar() || !data.is_scalar());
  const uint32_t descriptor = byte_write | size / 2 << 10 | sender.is_simd16() << 8 | surface_of(space);
  sender.send({.function = data_port_0, .descriptor = descriptor}, Effect::writes, {address}, {data}, 0);
}

Operand atomic(Builder& builder, Space space, Atomic operation, const Operand& address, const Operands& data,
               bool returns) {
  Sender sender(builder, true);
  const uint32_t control =
      returns << 13 | !sender.is_simd16() << 12 | static_cast<uint32_t>(operation) << 8 | surface_of(space);
  const Operands old =
      sender.send(untyped_atomic.on(builder.generation(), control), Effect::writes, {address}, data, returns);
  return returns ? old[0] : immediate(0);
}

Operands wide_atomic(Builder& builder, Atomic operation, const Operand& address, const Operands& data, bool returns) {
  constexpr uint32_t a64_untyped_atomic = 0x12 << 14;
  constexpr uint32_t qword_data = 1 << 12;
  constexpr uint32_t stateless = 255;
  constexpr unsigned slot_size = 2 * register_size;  // The message has eight lanes, each with a qword in each slot.
  const auto new_slots = [&](unsigned count) {
    return builder.new_register({.group_size = static_cast<uint16_t>(count * slot_size),
                                 .group_lanes = 8,
                                 .groups = static_cast<uint8_t>(builder.lanes() / 8),
                                 .varying = true},
                                8);
  };
  Operands dwords = {address, immediate(0)};
  dwords.insert(dwords.end(), data.begin(), data.end());
  const Operand payload = new_slots(dwords.size() / 2);
  for (unsigned i = 0; i < dwords.size(); ++i) builder.copy(payload.plus(i / 2 * slot_size + i % 2 * 4), dwords[i]);
  const Operand old = returns ? new_slots(1) : Operand{};
  const uint32_t descriptor = lengths(dwords.size(), returns ? 2 : 0) | a64_untyped_atomic | returns << 13 |
                              qword_data | static_cast<uint32_t>(operation) << 8 | stateless;
  builder.append({.opcode = Opcode::send,
                  .lanes = static_cast<uint8_t>(builder.lanes()),
                  .effect = Effect::writes,
                  .destination = old,
                  .sources = {payload},
                  .message = {.function = data_port_1, .lanes = 8, .descriptor = descriptor}});
  if (!returns) return {immediate(0), immediate(0)};
  return {builder.compute(Opcode::mov, Type::ud, old), builder.compute(Opcode::mov, Type::ud, old.plus(4))};
}

void fence(Builder& builder, bool flushes_l3) {
  constexpr uint32_t commit = 1 << 13;
  send_and_wait(builder, data_port_0, memory_fence | commit | flushes_l3 << 12);
}

void barrier(Builder& builder) {
  constexpr uint32_t barrier_message = 4;
  const Operand payload = builder.new_block(1);
  builder.write_unmasked(8, Opcode::and_, payload, builder.given(Register::Origin::thread_header).plus(8),
                         immediate(builder.generation().barrier_id_mask));
  if (builder.generation().clears_notification)
    builder.write(Opcode::mov, architecture(n0, Type::ud), immediate(0)).effect = Effect::writes;
  send_block(builder, gateway, lengths(1, 0) | barrier_message, Effect::writes, {}, payload);
  builder.write(Opcode::wait, {}).effect = Effect::writes;
}

void read_scratch(Builder& builder, const Operand& block, unsigned offset, unsigned size) {
  for_each_scratch_message(offset, size, [&](unsigned start, unsigned registers, uint32_t descriptor) {
    send_block(builder, data_port_0, descriptor | lengths(1, registers), Effect::reads, block.plus(start),
               builder.given(Register::Origin::thread_header));
  });
}

void write_scratch(Builder& builder, const Operand& block, unsigned offset, unsigned size) {
  constexpr uint32_t scratch_write = 1 << 17;
  const Operand r0 = builder.given(Register::Origin::thread_header);
  for_each_scratch_message(offset, size, [&](unsigned start, unsigned registers, uint32_t descriptor) {
    if (builder.generation().has_split_send) {
      send_block(builder, data_port_0, descriptor | scratch_write | lengths(1, 0), Effect::writes, {}, r0);
      builder.last().opcode = Opcode::sends;
      builder.last().sources[1] = block.plus(start);
      builder.last().message.second_length = registers;
      return;
    }
    const Operand payload = builder.new_block(1 + registers);
    builder.write_unmasked(8, Opcode::mov, payload, r0.strided(4));
    for (unsigned at = 0; at < registers * register_size; at += register_size) {
      builder.write_unmasked(8, Opcode::mov, payload.plus(register_size + at), block.plus(start + at).strided(4));
    }
    send_block(builder, data_port_0, descriptor | scratch_write | lengths(1 + registers, 0), Effect::writes, {},
               payload);
  });
}

Message end_of_thread_message() {
  constexpr uint32_t keep_urb_handle = 1 << 4;
  return {.function = spawner, .lanes = 8, .end_of_thread = true, .descriptor = lengths(1, 0) | keep_urb_handle};
}

}  // namespace cruller::gen
