// The expected values come from Khronos's CL/cl_half.h.
#include <cmath>
#include <numeric>

#include "builtins/bench.h"
// It needs the version that the header above sets.
#include <CL/cl_half.h>

namespace cruller::test {
namespace {

bool same_half(cl_half a, cl_half b) { return a == b || ((a & 0x7fff) > 0x7c00 && (b & 0x7fff) > 0x7c00); }

std::vector<cl_half> every_half() {
  std::vector<cl_half> halves(65536);
  std::iota(halves.begin(), halves.end(), 0);
  return halves;
}

/// Halves, the points half-way between them, and the nearest values on either side of both.
template <class T>
void check_half_stores(const Session& session, const char* type) {
  std::vector<T> values = {1e30, -1e30, 65520, -65520, 1e-30, -1e-30};
  for (int bits = 0; bits < 0xffff; bits += 7) {
    const T low = cl_half_to_float(bits);
    for (const T value : {low, (low + cl_half_to_float(bits + 1)) / 2}) {
      values.push_back(value);
      if (value != 0) values.insert(values.end(), {std::nextafter(value, T{1e9}), std::nextafter(value, T{-1e9})});
    }
  }
  const Kernel kernel = session.kernel(concat("kernel void run(global half* out, global ", type, R"(* in) {
    size_t i = get_global_id(0);
    vstore_half(in[i], 4 * i, out); vstore_half_rtz(in[i], 4 * i + 1, out);
    vstore_half_rtp(in[i], 4 * i + 2, out); vstore_half_rtn(in[i], 4 * i + 3, out);
  })"));
  const auto got = map_on_device<cl_half>(session, kernel, 4, values);
  const cl_half_rounding_mode modes[] = {CL_HALF_RTE, CL_HALF_RTZ, CL_HALF_RTP, CL_HALF_RTN};
  for (size_t i = 0; i < got.size(); ++i) {
    if (!same_half(got[i], cl_half_from_double(values[i / 4], modes[i % 4])))
      FAIL(type << " " << values[i / 4] << " in mode " << i % 4 << " gave " << got[i]);
  }
  SUCCEED();
}

}  // namespace

TEST_CASE("every half loads as its float", "[by-processor]") {
  on_devices_with("", [](const Session& session) {
    const Kernel kernel = session.kernel(R"(kernel void run(global float* out, global half* in) {
      size_t i = get_global_id(0);
      if (i % 4 == 0) vstore3(vloada_half3(i / 4, in), 0, out + i);
      if (i % 4 == 3) out[i] = vload_half(i, in);
    })");
    const auto got = map_on_device<float>(session, kernel, 1, every_half());
    for (int bits = 0; bits < 65536; ++bits) {
      const float exact = cl_half_to_float(bits);
      if (std::isnan(exact) ? !std::isnan(got[bits])
                            : std::bit_cast<uint32_t>(got[bits]) != std::bit_cast<uint32_t>(exact))
        FAIL(bits);
    }
    SUCCEED();
  });
}

TEST_CASE("stores of halves round in each mode", "[by-processor]") {
  on_devices_with("", [](const Session& session) { check_half_stores<float>(session, "float"); });
  on_devices_with("cl_khr_fp64", [](const Session& session) { check_half_stores<double>(session, "double"); });
}

TEST_CASE("arithmetic on halves is correctly rounded", "[by-processor]") {
  const std::pair<const char*, double (*)(double, double)> cases[] = {
      {"a + b", [](double a, double b) { return a + b; }},
      {"a * b", [](double a, double b) { return a * b; }},
      {"((half4)(a, b, -a, k) - (half4)b).z", [](double a, double b) { return -a - b; }},
      {"a < b ? k : a", [](double a, double b) { return a < b ? 1.5 : a; }},
      {"fma(a, b, k)", [](double a, double b) { return a * b + 1.5; }},
      {"floor((half2)a).y", [](double a, double) { return std::floor(a); }},
      {"isnormal(a) ? table[a > 0] : (half)(int)k",
       [](double a, double) { return std::isfinite(a) && std::fabs(a) >= 0x1p-14 ? a > 0 ? 4. : 3. : 1.; }},
      {"convert_half(convert_short_sat_rte(a))",
       [](double a, double) { return std::isnan(a) ? 0 : std::clamp(std::rint(a), -32768., 32767.) + 0.; }},
  };
  on_devices_with("cl_khr_fp16", [&](const Session& session) {
    std::string source = concat(with_halves, R"(constant half table[] = {3, 4};
      kernel void run(global half* out, global half* x, global half* y, half k) {
      size_t i = get_global_id(0); half a = x[i], b = y[i];)");
    for (size_t n = 0; n < std::size(cases); ++n)
      source += concat("out[", n, " * 65536 + i] = ", cases[n].first, ";\n");
    const std::vector<cl_half> a = every_half();
    std::vector<cl_half> b = a;
    std::ranges::shuffle(b, std::mt19937(1));
    const Mem out = session.buffer(std::size(cases) * 65536 * sizeof(cl_half));
    session.run(session.kernel(source + "}"), {{65536}}, out, session.buffer(a), session.buffer(b), cl_half{0x3e00});
    const auto got = session.read<cl_half>(out);
    for (size_t i = 0; i < got.size(); ++i) {
      const auto& [text, exact] = cases[i / 65536];
      const cl_half wanted =
          cl_half_from_double(exact(cl_half_to_float(a[i % 65536]), cl_half_to_float(b[i % 65536])), CL_HALF_RTE);
      if (!same_half(got[i], wanted))
        FAIL(text << " of " << a[i % 65536] << ", " << b[i % 65536] << " gave " << got[i] << ", not " << wanted);
    }
    SUCCEED();
  });
}

}  // namespace cruller::test
