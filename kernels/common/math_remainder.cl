// The remainders of floats, by long division. libclc's take denormals for zeros.
#include "library.h"

// A finite magnitude as digits * 2^(exponent - 150).
HELPER int exponent_of(float x) { return max(as_int(x) >> 23, 1); }
HELPER uint digits_of(float x) { return as_uint(x) - ((exponent_of(x) - 1) << 23); }

// Of two magnitudes: what is left of `a` times 2^scale, and the quotient's low bits.
HELPER float divide(float a, float b, int scale, private uint* quotient) {
  *quotient = 0;
  if (!(a < INFINITY && b > 0)) return NAN;
  if (a < b) return scale ? a * as_float((127 + scale) << 23) : a;
  const uint divisor = digits_of(b);
  uint rest = digits_of(a);
  for (int places = exponent_of(a) - exponent_of(b), step = 0;; places -= step) {
    *quotient = (*quotient << step) + rest / divisor;
    rest %= divisor;
    if (places == 0) return ldexp((float)rest, exponent_of(b) - 150 + scale);
    step = min(places, 8);
    rest <<= step;
  }
}

float BUILT_IN fmod(float a, float b) { return __cruller_long_fmod(a, b); }
float BUILT_IN __cruller_long_fmod(float a, float b) {
  uint quotient;
  return copysign(divide(fabs(a), fabs(b), 0, &quotient), a);
}
float BUILT_IN remquo(float a, float b, private int* low_bits) {
  uint quotient;
  // A denormal rest decides the rounding too, so it is scaled up for the devices that would flush it.
  const bool is_tiny = fabs(b) < 0x1p-100f;
  const float whole = is_tiny ? fabs(b) * 0x1p32f : fabs(b);
  float rest = divide(fabs(a), fabs(b), is_tiny ? 32 : 0, &quotient);
  if (2 * rest > whole || (2 * rest == whole && quotient % 2)) rest -= whole, ++quotient;
  if (is_tiny) rest *= 0x1p-32f;
  *low_bits = signbit(a) == signbit(b) ? quotient % 128 : -(quotient % 128);
  return signbit(a) ? -rest : rest;
}
float BUILT_IN remainder(float a, float b) {
  int low_bits;
  return remquo(a, b, &low_bits);
}

double PRIMITIVE libclc_fmod(double, double);
double PRIMITIVE libclc_remainder(double, double);
double PRIMITIVE libclc_remquo(double, double, private int*);
double BUILT_IN fmod(double a, double b) { return libclc_fmod(a, b); }
double BUILT_IN remainder(double a, double b) { return libclc_remainder(a, b); }
double BUILT_IN remquo(double a, double b, private int* low_bits) { return libclc_remquo(a, b, low_bits); }

#define VECTORS(T, ...) VECTORISE2(T, fmod, T, T) VECTORISE2(T, remainder, T, T)
FLOAT_TYPES(VECTORS)
