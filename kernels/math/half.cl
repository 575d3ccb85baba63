// Every processor with fused multiply-add has the F16C conversions too.
#include "common/half.h"
#include "math/math.h"

__attribute__((weak)) float __cruller_widen_half(ushort bits) { return __cruller_has_fma() ? (float)as_half(bits) : widen_in_software(bits); }
__attribute__((weak)) ushort __cruller_narrow_float(float x) { return __cruller_has_fma() ? as_ushort((half)x) : narrow_in_software(x); }
