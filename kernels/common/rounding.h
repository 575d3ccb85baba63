// The rounding modes, by the suffixes that name them.
#pragma once

#include "library.h"

#define ROUND(x) (x)
#define ROUND_rtz(x) (x)
#define ROUND_rte __builtin_elementwise_roundeven
#define ROUND_rtp __builtin_elementwise_ceil
#define ROUND_rtn __builtin_elementwise_floor
#define MODES(M, ...) \
  M(, __VA_ARGS__) M(_rte, __VA_ARGS__) M(_rtz, __VA_ARGS__) M(_rtp, __VA_ARGS__) M(_rtn, __VA_ARGS__)

// How many places the nearest value's magnitude must move, given whether it lies above or below the exact one.
#define STEP(negative, above, below) 0
#define STEP_rte STEP
#define STEP_rtz(negative, above, below) (negative ? -(int)below : -(int)above)
#define STEP_rtp(negative, above, below) (negative ? -(int)below : (int)below)
#define STEP_rtn(negative, above, below) (negative ? (int)above : -(int)above)

#define BY_ELEMENT(N, D, suffix, S) \
  D##N BUILT_IN convert_##D##N##suffix(S##N x) { RETURN_EACH(D, N, convert_##D##suffix(x[i])) }
