// The descriptors are those of "Shared Functions" in the manuals' 3D-Media-GPGPU volume.
#include "gen/ir/messages.h"

#include <algorithm>
#include <optional>

namespace cruller::gen {
namespace {

enum SharedFunction : uint8_t {
  sampler_unit = 2,
  gateway = 3,
  render_cache = 5,
  spawner = 7,
  data_port_0 = 10,
  data_port_1 = 12
};

constexpr uint32_t shared_local_surface = 254;
constexpr uint32_t header_present = 1 << 19;
constexpr uint32_t scratch_category = 1 << 18;

constexpr uint32_t lengths(unsigned payload, unsigned response) { return payload << 25 | response << 20; }
constexpr uint32_t surface_of(Space space) { return space == Space::local ? shared_local_surface : window_surface; }
constexpr Effect read_effect(Space space) { return space == Space::constant ? Effect::none : Effect::reads; }
constexpr uint32_t disabled_channels(unsigned count) { return 15 << count & 15; }

/// Haswell moved these messages to a second data port.
struct MovedMessage {
  SharedFunction old_function;
  uint8_t old_type;
  uint8_t type;

  Message on(const Generation& generation, uint32_t control) const {
    const bool moved = generation.has_data_port_1;
    return {.function = moved ? data_port_1 : old_function, .descriptor = (moved ? type : old_type) << 14 | control};
  }
};
constexpr MovedMessage untyped_read{data_port_0, 5, 1};
constexpr MovedMessage untyped_atomic{data_port_0, 6, 2};
constexpr MovedMessage untyped_write{data_port_0, 13, 9};
constexpr MovedMessage typed_write{render_cache, 13, 13};
constexpr MovedMessage media_block_read{render_cache, 4, 4};
constexpr MovedMessage media_block_write{render_cache, 10, 10};

enum DataPort0Type : uint32_t {
  unaligned_block_read = 1 << 14,
  byte_read = 4 << 14,
  memory_fence = 7 << 14,
  byte_write = 12 << 14
};

/// Lays out and sends a message that has one or more dwords for each lane.
class Sender {
 public:
  Sender(Builder& builder, bool varying, unsigned max_lanes = 16)
      : builder_(builder), varying_(varying), lanes_(varying ? std::min(builder.lanes(), max_lanes) : 8) {}

  bool is_simd16() const { return lanes_ == 16; }

  /// The header is r0, or zeros, with one dword changed.
  void set_header(bool from_r0, unsigned dword, uint32_t value) { header_ = {from_r0, dword, value}; }

  Operands send(Message message, Effect effect, Operands first, Operands second, unsigned results,
                const Operand& descriptor_bits = {}) {
    const bool split = builder_.generation().has_split_send && (header_ || !second.empty());
    if (!split || header_) {
      first.insert(first.end(), second.begin(), second.end());
      second.clear();
      if (split) first.swap(second);
    }
    const unsigned slot = lanes_ / 8;
    message.lanes = lanes_;
    message.second_length = second.size() * slot;
    message.descriptor |=
        lengths(first.size() * slot + header_.has_value(), results * slot) | (header_ ? header_present : 0);
    const Operand head = payload(first, header_.has_value());
    const Operand tail = split ? payload(second, false) : Operand{};
    const Operand response = results ? new_slots(results, false) : Operand{};
    builder_.append({.opcode = split ? Opcode::sends : Opcode::send,
                     .lanes = static_cast<uint8_t>(varying_ ? builder_.lanes() : 1),
                     .no_mask = !varying_,
                     .effect = effect,
                     .destination = response,
                     .sources = {head, tail, descriptor_bits},
                     .message = message});
    Operands values;
    for (unsigned i = 0; i < results; ++i) values.push_back(response.plus(i * 4 * lanes_));
    return values;
  }

 private:
  struct Header {
    bool from_r0;
    unsigned dword;
    uint32_t value;
  };

  Operand new_slots(unsigned count, bool with_header) {
    if (!varying_ || count == 0) return builder_.new_block(count + with_header);
    if (count == 1 && !with_header) return builder_.new_value(true);
    return builder_.new_register({.group_size = static_cast<uint16_t>(4 * lanes_ * count + with_header * register_size),
                                  .group_lanes = static_cast<uint8_t>(lanes_),
                                  .groups = static_cast<uint8_t>(builder_.lanes() / lanes_),
                                  .varying = true},
                                 4);
  }

  /// Whether the values already lie as a payload's would.
  bool in_place(const Operands& values) const {
    const Operand& start = values[0];
    if (!varying_ || !start.is_register()) return false;
    const unsigned group = std::min<unsigned>(builder_.program().registers[start.value].group_lanes, builder_.lanes());
    for (unsigned i = 0; i < values.size(); ++i) {
      const Operand& value = values[i];
      if (value.stride != 4 || size_of(value.type) != 4 || value.has_modifier() || value.value != start.value ||
          value.offset != start.offset + i * 4 * lanes_)
        return false;
    }
    return values.size() == 1 ? group >= lanes_ : group == lanes_;
  }

  Operand payload(const Operands& values, bool with_header) {
    if (!with_header && in_place(values)) return values[0].as(Type::ud);
    const Operand slots = new_slots(values.size(), with_header);
    const Register shape = builder_.program().registers[slots.value];
    for (unsigned i = 0; i < values.size(); ++i)
      builder_.copy(slots.plus(with_header * register_size + i * 4 * lanes_), values[i]);
    for (unsigned group = 0; with_header && group < shape.groups; ++group) {
      const Operand header = slots.plus(group * shape.group_size);
      builder_.write_unmasked(
          8, Opcode::mov, header,
          header_->from_r0 ? builder_.given(Register::Origin::thread_header).strided(4) : immediate(0));
      builder_.write_unmasked(1, Opcode::mov, header.plus(4 * header_->dword), immediate(header_->value));
    }
    return slots;
  }

  Builder& builder_;
  bool varying_;
  unsigned lanes_;
  std::optional<Header> header_;
};

bool any_varying(std::span<const Operand> values) { return !std::ranges::all_of(values, &Operand::is_scalar); }

/// A message that is the same for all lanes. A block's odd registers move only if lanes 8 to 15 are enabled.
void send_block(Builder& builder, SharedFunction function, uint32_t descriptor, Effect effect, const Operand& response,
                const Operand& payload) {
  const bool is_long_block = descriptor & scratch_category ? descriptor & 1 << 12 : (descriptor >> 20 & 31) > 1;
  const uint8_t lanes = is_long_block ? 16 : 8;
  builder.append({.opcode = Opcode::send,
                  .lanes = lanes,
                  .no_mask = true,
                  .effect = effect,
                  .destination = response,
                  .sources = {payload},
                  .message = {.function = function, .lanes = lanes, .descriptor = descriptor}});
}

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

Operands sampler_message(Builder& builder, unsigned type, unsigned surface, const Operand& sampler,
                         const Operands& parameters, unsigned channels) {
  Sender sender(builder, any_varying(parameters));
  // A header costs two instructions, and before Gen9 a SIMD8 response is no shorter for it.
  if (channels > 2 || !sender.is_simd16()) channels = 4;
  if (channels < 4) sender.set_header(true, 2, disabled_channels(channels) << 12);
  const uint32_t descriptor = (sender.is_simd16() ? 2 : 1) << 17 | type << 12 | surface;
  const Operand index = builder.shift(Opcode::shl, sampler, immediate(8));
  return sender.send({.function = sampler_unit, .descriptor = descriptor | (index.is_immediate() ? index.value : 0)},
                     Effect::none, parameters, {}, channels, index.is_immediate() ? Operand{} : index.as(Type::ud));
}

/// Moves `size` bytes of an image's row, a register at a time, to or from `block`.
void transfer_row(Builder& builder, bool writes, unsigned surface, const Operand& x, const Operand& y,
                  const Operand& block, unsigned size) {
  const Message message = (writes ? media_block_write : media_block_read)
                              .on(builder.generation(), lengths(1 + writes, !writes) | header_present | surface);
  for (unsigned at = 0; at < size; at += register_size) {
    const Operand start = builder.add(x, immediate(at));
    const Operand payload = builder.new_block(1 + writes);
    builder.write_unmasked(8, Opcode::mov, payload, builder.given(Register::Origin::thread_header).strided(4));
    builder.copy(payload, start);
    builder.copy(payload.plus(4), y);
    builder.copy(payload.plus(8), immediate(std::min(size, register_size) - 1));
    if (writes) builder.write_unmasked(8, Opcode::mov, payload.plus(register_size), block.plus(at).strided(4));
    send_block(builder, static_cast<SharedFunction>(message.function), message.descriptor,
               writes ? Effect::writes : Effect::none, writes ? Operand{} : block.plus(at), payload);
  }
}

/// Calls `visit` with the start, the registers and the descriptor of each message that a transfer of scratch takes.
template <class Visit>
void for_each_scratch_message(unsigned offset, unsigned size, const Visit& visit) {
  for (unsigned done = 0; done < size;) {
    const unsigned registers =
        size - done >= 2 * register_size ? 2 : 1;  // Gen7 and Gen8 code larger sizes differently.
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

Operands sample(Builder& builder, unsigned surface, const Operand& sampler, const Operands& coordinates,
                unsigned channels) {
  constexpr unsigned sample_l = 2;
  constexpr unsigned sample_lz = 24;
  if (builder.generation().has_level_zero_sampling)
    return sampler_message(builder, sample_lz, surface, sampler, coordinates, channels);
  Operands parameters = coordinates;
  parameters.insert(parameters.begin(), immediate(0));
  return sampler_message(builder, sample_l, surface, sampler, parameters, channels);
}

Operands load_texel(Builder& builder, unsigned surface, const Operands& coordinates, unsigned channels) {
  constexpr unsigned ld = 7;
  constexpr unsigned ld_lz = 26;
  if (builder.generation().has_level_zero_sampling)
    return sampler_message(builder, ld_lz, surface, immediate(0), coordinates, channels);
  Operands parameters = coordinates;
  if (parameters.size() > 1) parameters.insert(parameters.begin() + 1, immediate(0));
  return sampler_message(builder, ld, surface, immediate(0), parameters, channels);
}

void write_texel(Builder& builder, unsigned surface, const Operands& coordinates, const Operands& colour) {
  const Generation& generation = builder.generation();
  Sender sender(builder, true, 8);
  if (!generation.has_headerless_typed_messages) sender.set_header(false, 7, 0xffff);
  Message message = typed_write.on(generation, generation.has_data_port_1 << 12 | surface);
  message.high_slot_bits = (generation.has_data_port_1 ? 3 : 2) << 12;
  sender.send(message, Effect::writes, coordinates, colour, 0);
}

Operand read_row(Builder& builder, unsigned surface, const Operand& x, const Operand& y, unsigned size) {
  const Operand block = builder.new_block(std::max(builder.lanes() * size / register_size, 1U));
  transfer_row(builder, false, surface, x, y, block, builder.lanes() * size);
  return builder.vector(block.as(integer_type(size, false)).strided(size));
}

void write_row(Builder& builder, unsigned surface, const Operand& x, const Operand& y, const Operand& value,
               unsigned size) {
  const Operand block = builder.new_block(std::max(builder.lanes() * size / register_size, 1U));
  const Type type = integer_type(size, false);
  builder.write(Opcode::mov, block.as(type).strided(size), builder.dword(value).as(type));
  transfer_row(builder, true, surface, x, y, block, builder.lanes() * size);
}

void fence(Builder& builder) {
  constexpr uint32_t commit = 1 << 13;
  const Operand done = builder.new_block(1);
  send_block(builder, data_port_0, lengths(1, 1) | header_present | memory_fence | commit, Effect::writes, done,
             builder.given(Register::Origin::thread_header));
  builder.write(Opcode::mov, {}, done).effect = Effect::writes;  // Reading the response waits for it.
}

void barrier(Builder& builder) {
  constexpr uint32_t barrier_message = 4;
  const Operand payload = builder.new_block(1);
  builder.write_unmasked(8, Opcode::and_, payload, builder.given(Register::Origin::thread_header).plus(8),
                         immediate(builder.generation().barrier_id_mask));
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

bool uses_sampler(const Instruction& instruction) {
  return instruction.is_send() && instruction.message.function == sampler_unit;
}

Message end_of_thread_message() {
  constexpr uint32_t keep_urb_handle = 1 << 4;
  return {.function = spawner, .lanes = 8, .end_of_thread = true, .descriptor = lengths(1, 0) | keep_urb_handle};
}

}  // namespace cruller::gen
