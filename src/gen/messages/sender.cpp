#include "gen/messages/sender.h"

#include <algorithm>

namespace cruller::gen {

Sender::Sender(Builder& builder, bool varying, unsigned max_lanes)
    : builder_(builder), varying_(varying), lanes_(varying ? std::min(builder.lanes(), max_lanes) : 8) {}

Operands Sender::send(Message message, Effect effect, Operands first, Operands second, unsigned results,
                      const Operand& descriptor_bits) {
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

Operand Sender::new_slots(unsigned count, bool with_header) {
  if (!varying_ || count == 0) return builder_.new_block(count + with_header);
  if (count == 1 && !with_header) return builder_.new_value(true);
  return builder_.new_register({.group_size = static_cast<uint16_t>(4 * lanes_ * count + with_header * register_size),
                                .group_lanes = static_cast<uint8_t>(lanes_),
                                .groups = static_cast<uint8_t>(builder_.lanes() / lanes_),
                                .varying = true},
                               4);
}

bool Sender::in_place(const Operands& values) const {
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

Operand Sender::payload(const Operands& values, bool with_header) {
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

bool any_varying(std::span<const Operand> values) { return !std::ranges::all_of(values, &Operand::is_scalar); }

/// A block's odd registers move only if lanes 8 to 15 are enabled.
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

void send_and_wait(Builder& builder, SharedFunction function, uint32_t descriptor) {
  const Operand answer = builder.new_block(1);
  builder.append(
      {.opcode = Opcode::send,
       .lanes = 8,
       .no_mask = true,
       .effect = Effect::writes,
       .destination = answer,
       .sources = {builder.given(Register::Origin::thread_header)},
       .message = {.function = function, .lanes = 8, .descriptor = lengths(1, 1) | header_present | descriptor}});
  builder.write(Opcode::mov, {}, answer).effect = Effect::writes;
}

}  // namespace cruller::gen
