// A thread's floating-point controls and exception flags, as one number.
#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace cruller {

enum class Rounding : unsigned { to_nearest, up, down, to_zero };

#ifdef __x86_64__

using FloatState = uint32_t;  ///< MXCSR.
inline constexpr FloatState float_flags = _MM_EXCEPT_MASK;

/// With no flag set and no exception trapping.
constexpr FloatState float_state_for(Rounding rounding, bool flushes_denormals) {
  constexpr FloatState fields[] = {_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN, _MM_ROUND_TOWARD_ZERO};
  constexpr FloatState flush_results_and_operands = 0x8040;
  return _MM_MASK_MASK | fields[unsigned(rounding)] | (flushes_denormals ? flush_results_and_operands : 0);
}
inline FloatState float_state() { return _mm_getcsr(); }
inline void set_float_state(FloatState state) { _mm_setcsr(state); }

#else

using FloatState = uint64_t;  ///< FPSR above FPCR.
inline constexpr FloatState float_flags = ~uint64_t{UINT32_MAX};

constexpr FloatState float_state_for(Rounding rounding, bool flushes_denormals) {
  return FloatState(rounding) << 22 | FloatState(flushes_denormals) << 24;  // FPCR.RMode and FPCR.FZ.
}
inline FloatState float_state() {
  uint64_t controls = 0, flags = 0;
  asm volatile("mrs %0, fpcr\nmrs %1, fpsr" : "=r"(controls), "=r"(flags) : : "memory");
  return flags << 32 | controls;
}
inline void set_float_state(FloatState state) {
  // A write to FPCR drains the pipeline, and most changes are to the flags alone.
  if ((state ^ float_state()) & ~float_flags) asm volatile("msr fpcr, %0" : : "r"(state & ~float_flags) : "memory");
  asm volatile("msr fpsr, %0" : : "r"(state >> 32) : "memory");
}

#endif

inline constexpr FloatState default_float_state = float_state_for(Rounding::to_nearest, false);

}  // namespace cruller
