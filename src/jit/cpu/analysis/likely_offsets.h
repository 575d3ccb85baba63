#pragma once

#include "jit/cpu/analysis/shapes.h"

namespace cruller::jit {

/// The offsets that a value's lanes have, or probably have, as they do when an index is clamped or wrapped.
std::optional<Offsets> likely_offsets(const Shapes& shapes, unsigned lanes, llvm::Value* value);

}  // namespace cruller::jit
