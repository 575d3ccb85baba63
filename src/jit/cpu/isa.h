#pragma once

#include "common/target.h"

namespace cruller::jit {

/// What a CPU target's vector unit has.
struct Isa {
  unsigned register_bytes = 16;

  explicit Isa(const Target& target)
      : register_bytes(target.name == "x86-64-v4"   ? 64
                       : target.name == "x86-64-v3" ? 32
                                                    : 16) {}
  /// With FMA, gathers, and masked loads and stores of words.
  bool has_avx2() const { return register_bytes >= 32; }
  /// With registers for masks, and masked loads and stores of any element.
  bool has_avx512() const { return register_bytes >= 64; }
  unsigned words() const { return register_bytes / 4; }
};

}  // namespace cruller::jit
