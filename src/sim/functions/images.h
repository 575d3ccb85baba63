// What the sampler and the data ports share.
#pragma once

#include "sim/functions/message.h"

namespace cruller::sim {

/// The surface that a message names. Throws Fault if it has no format.
const Surface& image_of(const Message& message);
/// Drops the coordinates that the surface lacks.
Position within_rank(const Surface& surface, Position at);
/// Outside the surface, it gives a border of zeros.
Texel fetch_texel(Group& group, const Surface& surface, const Position& at, Memory::Use use);

}  // namespace cruller::sim
