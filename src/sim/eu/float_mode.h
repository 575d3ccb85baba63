#pragma once

#include <xmmintrin.h>

#include "sim/chip.h"
#include "sim/support.h"

namespace cruller::sim {

/// Makes the host's arithmetic round and flush as a thread's cr0 says, and restores the host's own mode at its end.
class FloatMode {
 public:
  FloatMode() = default;
  FloatMode(const FloatMode&) = delete;
  ~FloatMode() { _mm_setcsr(saved_); }

  /// Doubles and floats each have a Denorm Mode.
  void follow(uint32_t control, bool for_doubles, const Chip& chip) {
    constexpr unsigned flush_denormals = 0x8040;
    static constexpr std::array<unsigned, 4> rounding = {_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN,
                                                         _MM_ROUND_TOWARD_ZERO};
    const bool keeps_denormals = chip.version >= 80 && (control >> (for_doubles ? 6 : 7) & 1);
    set(_MM_MASK_MASK | rounding[bits(control, 5, 4)] | (keeps_denormals ? 0 : flush_denormals));
  }
  /// Rounds to nearest and keeps denormals.
  void reset() { set(_MM_MASK_MASK); }

 private:
  void set(unsigned mode) {
    if (mode != current_) _mm_setcsr(current_ = mode);
  }

  unsigned saved_ = _mm_getcsr();
  unsigned current_ = saved_;
};

}  // namespace cruller::sim
