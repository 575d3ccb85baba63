#pragma once

#include "common/float_state.h"
#include "sim/chip.h"
#include "sim/support.h"

namespace cruller::sim {

/// Makes the host's arithmetic round and flush as a thread's cr0 says, and restores the host's own mode at its end.
class FloatMode {
 public:
  FloatMode() = default;
  FloatMode(const FloatMode&) = delete;
  ~FloatMode() { set_float_state(saved_); }

  /// Doubles and floats each have a Denorm Mode.
  void follow(uint32_t control, bool for_doubles, const Chip& chip) {
    static constexpr std::array rounding = {Rounding::to_nearest, Rounding::up, Rounding::down, Rounding::to_zero};
    const bool keeps_denormals = chip.version >= 80 && (control >> (for_doubles ? 6 : 7) & 1);
    set(float_state_for(rounding[bits(control, 5, 4)], !keeps_denormals));
  }
  /// Rounds to nearest and keeps denormals.
  void reset() { set(default_float_state); }

 private:
  void set(FloatState mode) {
    if (mode != current_) set_float_state(current_ = mode);
  }

  FloatState saved_ = float_state();
  FloatState current_ = saved_;
};

}  // namespace cruller::sim
