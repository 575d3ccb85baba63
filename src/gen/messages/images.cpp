#include "gen/messages/images.h"

#include <algorithm>

#include "gen/messages/sender.h"

namespace cruller::gen {
namespace {

constexpr MovedMessage typed_write{render_cache, 13, 13};
constexpr MovedMessage media_block_read{render_cache, 4, 4};
constexpr MovedMessage media_block_write{render_cache, 10, 10};

constexpr unsigned max_media_block_size = 256;

Operands sampler_message(Builder& builder, unsigned type, unsigned surface, const Operand& sampler,
                         const Operands& parameters, unsigned channels, Effect effect = Effect::none) {
  Sender sender(builder, any_varying(parameters));
  // A header costs two instructions, and before Gen9 a SIMD8 response is no shorter for it.
  if (channels > 2 || !sender.is_simd16()) channels = 4;
  if (channels < 4) sender.set_header(true, 2, disabled_channels(channels) << 12);
  const uint32_t descriptor = (sender.is_simd16() ? 2 : 1) << 17 | type << 12 | surface;
  const Operand index = builder.shift(Opcode::shl, sampler, immediate(8));
  return sender.send({.function = sampler_unit, .descriptor = descriptor | (index.is_immediate() ? index.value : 0)},
                     effect, parameters, {}, channels, index.is_immediate() ? Operand{} : index.as(Type::ud));
}

/// What one message moves: `rows` rows of `width` bytes, from byte `start` of the block's data.
struct BlockPiece {
  unsigned start;
  unsigned width;
  unsigned rows;
};

/// The message pads each row to a power of two, and the data has no padding.
void transfer_piece(Builder& builder, bool writes, const BlockPlace& place, const Operand& data,
                    const BlockPiece& piece) {
  const unsigned pitch = std::bit_ceil(piece.width);
  const unsigned registers = (pitch * piece.rows + register_size - 1) / register_size;
  const Operand x = builder.add(place.x, immediate(piece.start % place.width));
  const Operand y = builder.add(place.y, immediate(piece.start / place.width));
  const Operand payload = builder.new_block(1 + (writes ? registers : 0));
  builder.write_unmasked(8, Opcode::mov, payload, builder.given(Register::Origin::thread_header).strided(4));
  builder.copy(payload, x);
  builder.copy(payload.plus(4), y);
  builder.copy(payload.plus(8), immediate((piece.rows - 1) << 16 | (piece.width - 1)));

  const bool same_layout = piece.start % register_size == 0 && (pitch == piece.width || piece.rows == 1);
  const Operand body = writes        ? payload.plus(register_size)
                       : same_layout ? data.plus(piece.start)
                                     : builder.new_block(registers);
  const auto move_body = [&] {
    const unsigned step = same_layout ? register_size : 4;
    for (unsigned at = 0; at < piece.width * piece.rows; at += step) {
      const Operand in_body = body.plus(at / piece.width * pitch + at % piece.width);
      const Operand in_data = data.plus(piece.start + at);
      builder.write_unmasked(step / 4, Opcode::mov, writes ? in_body : in_data,
                             (writes ? in_data : in_body).strided(same_layout ? 4 : 0));
    }
  };
  if (writes) move_body();
  const Message message = (writes ? media_block_write : media_block_read)
                              .on(builder.generation(), lengths(writes ? 1 + registers : 1, writes ? 0 : registers) |
                                                            header_present | place.surface);
  send_block(builder, static_cast<SharedFunction>(message.function), message.descriptor,
             writes ? Effect::writes : Effect::reads, writes ? Operand{} : body, payload);
  if (!writes && !same_layout) move_body();
}

/// Moves as much of the block as `size` bytes of data hold. A message takes rows of at most one register.
void transfer_block(Builder& builder, bool writes, const BlockPlace& place, const Operand& data, unsigned size) {
  size = std::min(size, place.width * place.height);
  for (unsigned start = 0; start < size;) {
    const unsigned width = std::min({place.width - start % place.width, register_size, size - start});
    const unsigned rows =
        width == place.width ? std::min((size - start) / width, max_media_block_size / std::bit_ceil(width)) : 1;
    transfer_piece(builder, writes, place, data, {start, width, rows});
    start += width * rows;
  }
}

Operand new_block_data(Builder& builder, unsigned size) {
  const Operand data = builder.new_block((size + register_size - 1) / register_size);
  builder.write(Opcode::undefined, data);  // Several writes each fill a part, and some part may stay unwritten.
  return data;
}

}  // namespace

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

Operands load_texel(Builder& builder, unsigned surface, const Operands& coordinates, unsigned channels, Effect effect) {
  constexpr unsigned ld = 7;
  constexpr unsigned ld_lz = 26;
  if (builder.generation().has_level_zero_sampling)
    return sampler_message(builder, ld_lz, surface, immediate(0), coordinates, channels, effect);
  Operands parameters = coordinates;
  if (parameters.size() > 1) parameters.insert(parameters.begin() + 1, immediate(0));
  return sampler_message(builder, ld, surface, immediate(0), parameters, channels, effect);
}

void write_texel(Builder& builder, unsigned surface, const Operands& coordinates, const Operands& colour) {
  const Generation& generation = builder.generation();
  Sender sender(builder, true, 8);
  if (!generation.has_headerless_typed_messages) sender.set_header(false, 7, 0xffff);
  Message message = typed_write.on(generation, generation.has_data_port_1 << 12 | surface);
  message.high_slot_bits = (generation.has_data_port_1 ? 3 : 2) << 12;
  sender.send(message, Effect::writes, coordinates, colour, 0);
}

Operands read_media_block(Builder& builder, const BlockPlace& place, unsigned size, unsigned count) {
  const unsigned run = builder.lanes() * size;
  const Operand data = new_block_data(builder, count * run);
  transfer_block(builder, false, place, data, count * run);
  Operands values;
  for (unsigned i = 0; i < count; ++i)
    values.push_back(builder.vector(data.plus(i * run).as(integer_type(size, false)).strided(size)));
  return values;
}

void write_media_block(Builder& builder, const BlockPlace& place, unsigned size, const Operands& values) {
  const unsigned run = builder.lanes() * size;
  const Operand data = new_block_data(builder, values.size() * run);
  const Type type = integer_type(size, false);
  for (unsigned i = 0; i < values.size(); ++i)
    builder.write(Opcode::mov, data.plus(i * run).as(type).strided(size), builder.vector(values[i]).as(type));
  transfer_block(builder, true, place, data, values.size() * run);
}

void image_fence(Builder& builder) {
  constexpr uint32_t simd32_cache_flush = 3 << 17 | 31 << 12;
  fence(builder, true);
  send_and_wait(builder, sampler_unit, simd32_cache_flush);
}

bool uses_sampler(const Instruction& instruction) {
  return instruction.is_send() && instruction.message.function == sampler_unit;
}

}  // namespace cruller::gen
