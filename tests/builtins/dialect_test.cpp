// What Clang accepts beyond the core of OpenCL C, and the values that OpenCL C leaves unspecified.
#include <cmath>
#include <numeric>

#include "builtins/bench.h"

namespace cruller::test {
namespace {

/// Runs `body` for 40 work-items, each of which has its number in `x` and leaves a result in `out[x]`.
std::vector<int> results_of(const Session& session, const std::string& body, const std::string& options = "",
                            const std::string& before = "") {
  const Mem out = session.buffer(std::vector<int>(40));
  const std::string source = before + "kernel void run(global int* out) { int x = get_global_id(0);\n" + body + "}";
  session.run(session.kernel(source, "run", options), {{40}, {20}}, out);
  return session.read<int>(out);
}

std::vector<int> counting_from(int first) {
  std::vector<int> values(40);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace

TEST_CASE("A branch on an unspecified value does not delete the code after it") {
  const std::string value = GENERATE("(uchar)big", "(uchar)300.0f", "7 / 0", "7 % 0", "INT_MIN / -1", "(int)NAN",
                                     "unset", "convert_int(big * 1e30f)", "convert_uint4((float4)-big).y",
                                     "((int3)x).hi.y", "as_int4((int3)x).w", "((int4)x)[(int)big]", "(big / 0 < big)");
  INFO(value);
  on_devices_with("", [&](const Session& session) {
    const std::string body =
        "float big = 300; int unset; if (" + value + " > out[x]) atomic_or(out + x, 0); out[x] = x + 1;";
    CHECK(results_of(session, body, "-w -cl-finite-math-only") == counting_from(1));
  });
}

TEST_CASE("Blocks run, with and without captured variables") {
  on_devices_with("__opencl_c_generic_address_space", [](const Session& session) {
    CHECK(results_of(session,
                     "int (^f)(int) = ^(int a) { return a + 1; }; int (^g)(int) = ^(int a) { return a + x; };"
                     "out[x] = g(f(twice(2)));",
                     "-cl-std=CL2.0", "int (^twice)(int) = ^(int a) { return 2 * a; };") == counting_from(5));
  });
}

TEST_CASE("An empty asm passes its values through, and an empty -I names no folder") {
  on_devices_with("", [](const Session& session) {
    CHECK(results_of(session, R"(int y = 3; __asm__ volatile(""); __asm__ volatile("" ::: "memory");
                                 __asm__ volatile(" " : "+r"(x), "+r"(y)); out[x] = x + y + MORE;)",
                     R"(-I "" -I"" -DMORE=4)") == counting_from(7));
  });
}

TEST_CASE("C's maths built-ins call OpenCL's") {
  on_devices_with("", [](const Session& session) {
    const Kernel kernel = session.kernel(R"(kernel void run(global float* out, global const float* in) {
      float x = in[0];
      float results[] = {__builtin_sinf(x), __builtin_powf(x, 2.5f), __builtin_atan2f(x, 2), __builtin_fmodf(7, x),
                         __builtin_ldexpf(x, 3), __builtin_lroundf(x), __builtin_elementwise_exp((float2)x).y,
                         __builtin_cbrtf(x), __builtin_fmaf(x, x, 1), __builtin_sqrtf(x), __builtin_powif(x, in[1])};
      for (int i = 0; i < 11; ++i) out[i] = results[i];
    })");
    const Mem out = session.buffer(std::vector<float>(11));
    session.run(kernel, {{1}}, out, session.buffer(std::vector{1.5F, 3.0F}));
    const std::vector<float> expected = {std::sin(1.5F),
                                         std::pow(1.5F, 2.5F),
                                         std::atan2(1.5F, 2.0F),
                                         1,
                                         12,
                                         2,
                                         std::exp(1.5F),
                                         std::cbrt(1.5F),
                                         3.25F,
                                         std::sqrt(1.5F),
                                         3.375F};
    CHECK_THAT(session.read<float>(out), Catch::Approx(expected).epsilon(1e-5));
  });
}

TEST_CASE("A long long has 128 bits") {
  __extension__ using Wide = __int128;
  __extension__ using UnsignedWide = unsigned __int128;
  std::mt19937_64 random(1);
  std::vector<uint64_t> a(64), b(64), expected;
  for (size_t i = 0; i < a.size(); ++i) {
    const uint64_t x = a[i] = i % 2 ? random() : UINT64_MAX - i, n = b[i] = (random() >> i) | 1;
    const Wide product = Wide{static_cast<int64_t>(x)} * static_cast<int64_t>(n);
    const auto real = static_cast<float>(product);
    for (const UnsignedWide result :
         {(x + UnsignedWide{1000000007}) % n, UnsignedWide{x} * x / (UnsignedWide{n} << 3),
          UnsignedWide(product >> i >> 9), UnsignedWide(product % (Wide{n} + 5) - product / -77),
          UnsignedWide(product < x), UnsignedWide(Wide(real) >> 50)})
      expected.push_back(static_cast<uint64_t>(result));
  }
  on_devices_with("", [&](const Session& session) {
    const Kernel kernel = session.kernel(R"(kernel void run(global ulong* out, global ulong* a, global ulong* b) {
      int i = get_global_id(0);
      ulong x = a[i], n = b[i];
      long long product = (long long)(long)x * (long)n;
      out += 6 * i;
      out[0] = (x + 1000000007ULL) % n;
      out[1] = 1ULL * x * x / ((unsigned long long)n << 3);
      out[2] = product >> i >> 9;
      out[3] = product % (n + 5LL) - product / -77;
      out[4] = product < x;
      out[5] = (long long)(float)product >> 50;
    })");
    CHECK(map_on_device<uint64_t>(session, kernel, 6, a, b) == expected);
  });
}

TEST_CASE("Variables are aligned as they ask") {
  const int alignment = GENERATE(256, 2048);
  on_devices_with("", [&](const Session& session) {
    CHECK(results_of(session, R"(
      local char before[3], shared[40] ALIGNED;
      char other[5], own[40] ALIGNED;
      volatile ulong addresses[] = {(ulong)before, (ulong)other, (ulong)shared, (ulong)own, (ulong)table};
      shared[x] = own[x] = x;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[x] = (addresses[2] | addresses[3] | addresses[4]) % N + shared[x] + own[x] - x;)",
                     concat("-DN=", alignment),
                     "#define ALIGNED __attribute__((aligned(N)))\n"
                     "constant char table[3] ALIGNED = {1, 2, 3};") == counting_from(0));
  });
}

}  // namespace cruller::test
