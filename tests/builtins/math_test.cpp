// Each maths function against the host's, in long double, within the limits of OpenCL C 3.0, section 7.4.
#include <cmath>

#include "builtins/bench.h"

namespace cruller::test {
namespace {

using Exact = long double;
constexpr Exact pi = std::numbers::pi_v<Exact>;

Exact exact_sinpi(Exact x) {
  const Exact whole = std::round(x);
  return std::sin((x - whole) * pi) * (std::fmod(whole, 2.0L) == 0 ? 1 : -1);
}
Exact exact_cospi(Exact x) { return exact_sinpi(0.5L - std::fabs(std::remainder(x, 2.0L))); }

struct MathCase {
  const char* call;  ///< Of x and y.
  double ulp;
  Exact (*exact)(Exact x, Exact y);
};

#define OF_ONE(f, ulp) {#f "(x)", ulp, [](Exact x, Exact) -> Exact { return std::f(x); }}
#define OF_TWO(f, ulp) {#f "(x, y)", ulp, [](Exact x, Exact y) -> Exact { return std::f(x, y); }}
#define OF_OTHER(call, ulp, value) {call, ulp, [](Exact x, [[maybe_unused]] Exact y) -> Exact { return value; }}
const MathCase math_cases[] = {
    OF_ONE(acos, 4),
    OF_ONE(acosh, 4),
    OF_ONE(asin, 4),
    OF_ONE(asinh, 4),
    OF_ONE(atan, 5),
    OF_ONE(atanh, 5),
    OF_ONE(cbrt, 2),
    OF_ONE(ceil, 0),
    OF_ONE(cos, 4),
    OF_ONE(cosh, 4),
    OF_ONE(erf, 16),
    OF_ONE(erfc, 16),
    OF_ONE(exp, 3),
    OF_ONE(exp2, 3),
    OF_ONE(expm1, 3),
    OF_ONE(floor, 0),
    OF_ONE(log, 3),
    OF_ONE(log2, 3),
    OF_ONE(log10, 3),
    OF_ONE(log1p, 2),
    OF_ONE(logb, 0),
    OF_ONE(rint, 0),
    OF_ONE(round, 0),
    OF_ONE(sin, 4),
    OF_ONE(sinh, 4),
    OF_ONE(sqrt, 3),
    OF_ONE(tan, 5),
    OF_ONE(tanh, 5),
    OF_ONE(tgamma, 16),
    OF_ONE(trunc, 0),
    OF_TWO(atan2, 6),
    OF_TWO(fdim, 0.501),
    OF_TWO(fmax, 0),
    OF_TWO(fmod, 0),
    OF_TWO(hypot, 4),
    OF_TWO(pow, 16),
    OF_TWO(remainder, 0),
    OF_OTHER("exp10(x)", 3, std::pow(10.0L, x)),
    OF_OTHER("rsqrt(x)", 2, 1 / std::sqrt(x)),
    OF_OTHER("sinpi(x)", 4, exact_sinpi(x)),
    OF_OTHER("cospi(x)", 4, exact_cospi(x)),
    OF_OTHER("acospi(x)", 5, std::acos(x) / pi),
    OF_OTHER("atan2pi(x, y)", 6, std::atan2(x, y) / pi),
    OF_OTHER("pown(x, -7)", 16, std::pow(x, -7.0L)),
    OF_OTHER("rootn(x, 3)", 16, std::cbrt(x)),
    OF_OTHER("rootn(x, 1)", 16, x),
    OF_OTHER("ldexp(x, -100)", 0.5, std::ldexp(x, -100)),
};

/// Special values, then any bits at all, then the ranges in which functions do most of their changing.
template <class T>
std::vector<T> math_inputs(size_t count, unsigned seed) {
  using Limits = std::numeric_limits<T>;
  const T special[] = {
      0, 1, 2, 0.5, 3, Limits::infinity(), Limits::quiet_NaN(), Limits::max(), Limits::min(), Limits::denorm_min()};
  std::mt19937_64 random(seed);
  std::vector<T> values(count);
  for (size_t i = 0; i < count; ++i) {
    const size_t pick = seed % 2 ? i % 20 : i / 20;
    const T ranges[] = {1, 4, 30, 180, 800};
    const auto bits = static_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(random());
    values[i] = i < 400 ? std::copysign(special[pick / 2], pick % 2 ? T{-1} : T{1})
                : i % 3 ? std::uniform_real_distribution<T>(-1, 1)(random) * ranges[random() % 5]
                        : std::bit_cast<T>(bits) + 0;
  }
  return values;
}

template <class T>
Exact error_in_ulp(T got, Exact exact, bool keeps_denormals) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) == std::isnan(got) ? 0 : INFINITY;
  if (got == static_cast<T>(exact) || (!keeps_denormals && got == 0 && std::fabs(exact) < 2 * Limits::min())) return 0;
  const Exact value = std::isinf(got) ? std::copysign(std::ldexp(1.0L, Limits::max_exponent), got) : got;
  const int exponent = std::clamp(std::ilogb(exact), Limits::min_exponent - 1, Limits::max_exponent);
  return std::ldexp(std::fabs(value - exact), Limits::digits - 1 - exponent);
}

template <class T>
void check_math(const Session& session, const char* type) {
  const char* asked = std::getenv("MATH_SAMPLES");
  const bool is_cpu = ask<cl_device_type>(clGetDeviceInfo, session.device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
  const size_t count = asked ? std::atol(asked) : is_cpu ? 8192 : 1024;
  const bool denormals =
      sizeof(T) == 8 ||
      ask<cl_device_fp_config>(clGetDeviceInfo, session.device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM;
  const std::vector<T> x = math_inputs<T>(count, 1);
  const std::vector<T> y = math_inputs<T>(count, 2);
  for (const MathCase& function : math_cases) {
    const Kernel kernel =
        session.kernel(concat("typedef ", type, " T; kernel void run(global T* out, global T* xs, global T* ys) {",
                              "size_t i = get_global_id(0); T x = xs[i], y = ys[i]; out[i] = ", function.call, "; }"));
    const std::vector<T> got = map_on_device<T>(session, kernel, 1, x, y);
    Exact worst = 0;
    size_t at = 0;
    for (size_t i = 0; i < count; ++i) {
      if (!denormals && (std::fpclassify(x[i]) == FP_SUBNORMAL || std::fpclassify(y[i]) == FP_SUBNORMAL)) continue;
      if (const Exact error = error_in_ulp(got[i], function.exact(x[i], y[i]), denormals); error > worst)
        worst = error, at = i;
    }
    INFO(type << " " << function.call << " of " << x[at] << ", " << y[at] << " gave " << got[at]);
    CHECK(worst <= function.ulp);
  }
}

template <class T>
void check_fma(const Session& session, const char* type) {
  const std::vector<T> a = math_inputs<T>(30'000, 1);
  const std::vector<T> b = math_inputs<T>(a.size(), 2);
  std::vector<T> c = math_inputs<T>(a.size(), 3);
  for (size_t i = 0; i < c.size(); i += 2)
    c[i] = i % 4 ? -a[i] * b[i] : std::ldexp(a[i] * b[i], static_cast<int>(i % 251) - 125);
  const Kernel kernel = session.kernel(
      concat("typedef ", type, " T; kernel void run(global T* out, global T* a, global T* b, global T* c) {",
             "size_t i = get_global_id(0); out[i] = fma(a[i], b[i], c[i]); }"));
  const std::vector<T> got = map_on_device<T>(session, kernel, 1, a, b, c);
  for (size_t i = 0; i < got.size(); ++i) {
    const T exact = std::fma(a[i], b[i], c[i]);
    if (got[i] != exact && !(std::isnan(got[i]) && std::isnan(exact)))
      FAIL(type << " fma of " << a[i] << ", " << b[i] << ", " << c[i] << " gave " << got[i]);
  }
  SUCCEED();
}

template <class Bits>
void check_sign_masks(const Session& session, const char* type, const char* bits) {
  constexpr Bits sign = ~(~Bits{0} >> 1);
  std::vector<Bits> nans(64);
  for (Bits i = 0; i < nans.size(); ++i) nans[i] = ~(i / 2) ^ (i % 2 ? sign : 0);
  const Kernel kernel = session.kernel(
      concat("#define BITS as_", bits, "\n#define REAL as_", type, "\ntypedef ", type, " T; typedef ", bits, " B;", R"(
    kernel void run(global T* out, global T* in) {
      const B sign = ~(~(B)0 >> 1);
      size_t i = get_global_id(0);
      const B cleared = BITS(in[i]) & ~sign, flipped = BITS(in[i]) ^ sign;
      out[4 * i] = REAL(cleared);
      out[4 * i + 1] = REAL(flipped);
      out[4 * i + 2] = REAL(cleared >> 1);
      out[4 * i + 3] = REAL(flipped >> 1);
    })"));
  std::vector<Bits> expected;
  for (const Bits nan : nans)
    expected.insert(expected.end(), {nan & ~sign, nan ^ sign, (nan & ~sign) >> 1, (nan ^ sign) >> 1});
  CHECK(map_on_device<Bits>(session, kernel, 4, nans) == expected);
}

}  // namespace

TEST_CASE("a mask on the sign of a NaN keeps its other bits") {
  on_devices_with("", [](const Session& session) { check_sign_masks<uint32_t>(session, "float", "uint"); });
  on_devices_with("cl_khr_fp64",
                  [](const Session& session) { check_sign_masks<uint64_t>(session, "double", "ulong"); });
}

TEST_CASE("maths on floats is within its limits", "[by-processor]") {
  on_devices_with("", [](const Session& session) { check_math<float>(session, "float"); });
}

TEST_CASE("maths on doubles is within its limits") {
  on_devices_with("cl_khr_fp64", [](const Session& session) { check_math<double>(session, "double"); });
}

TEST_CASE("fma rounds once", "[by-processor]") {
  on_devices_with("cl_khr_fp64", [](const Session& session) {
    if (ask<cl_device_fp_config>(clGetDeviceInfo, session.device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM)
      check_fma<float>(session, "float");
    check_fma<double>(session, "double");
  });
}

}  // namespace cruller::test
