// Messages for images: the sampler's, typed writes, and media blocks.
#pragma once

#include "gen/messages/memory.h"

namespace cruller::gen {

/// These return the first `channels` channels. `sampler` is an index into `sampler_table`.
Operands sample(Builder& builder, unsigned surface, const Operand& sampler, const Operands& coordinates,
                unsigned channels);
Operands load_texel(Builder& builder, unsigned surface, const Operands& coordinates, unsigned channels, Effect effect);
void write_texel(Builder& builder, unsigned surface, const Operands& coordinates, const Operands& colour);

/// A rectangle of an image's storage. `x` and `y` are scalars; `x` and `width` count bytes, and are multiples of 4.
struct BlockPlace {
  unsigned surface;
  Operand x;
  Operand y;
  unsigned width;
  unsigned height;
};

/// The rectangle, row by row, is a run of elements of `size` bytes. Value i of lane l is element i * lanes + l.
Operands read_media_block(Builder& builder, const BlockPlace& place, unsigned size, unsigned count);
void write_media_block(Builder& builder, const BlockPlace& place, unsigned size, const Operands& values);

/// Lets the sampler see what has been written.
void image_fence(Builder& builder);

bool uses_sampler(const Instruction& instruction);

}  // namespace cruller::gen
