#pragma once

#include <span>

#include "sim/chip.h"

namespace cruller::sim {

/// Throws Fault if i915's command parser, which reads every Gen7 batch before it runs, would refuse this one.
void parse_gen7_batch(const Chip& chip, std::span<const uint8_t> batch);

}  // namespace cruller::sim
