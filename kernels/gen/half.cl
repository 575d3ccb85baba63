// The EU converts halves, with denormals, rounding to nearest even.
#include "gen/gen.h"

__attribute__((weak)) float __cruller_widen_half(ushort bits) { return __cruller_gen_widen_half(bits); }
__attribute__((weak)) ushort __cruller_narrow_float(float x) { return __cruller_gen_narrow_float(x); }
