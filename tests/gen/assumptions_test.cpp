// What the Gen back end and driver must not take for granted. Each expected value is computed here.
#include <catch2/catch.hpp>
#include <numeric>
#include <span>

#include "chips.h"
#include "support/process.h"

namespace cruller::test {
namespace {

std::span<const Session> chip_sessions() { return std::span(cpu_and_chips()).subspan(1); }
std::string device_name(const Session& cl) { return ask<std::string>(clGetDeviceInfo, cl.device, CL_DEVICE_NAME); }

}  // namespace

TEST_CASE("A pointer to a program's variable stays good from one batch to the next, wherever it is kept") {
  const std::string source = R"(
    global int a[3] = {5, 6, 7};
    global int* global stepped = &a[2];
    global int* global set_later;
    kernel void change(global ulong* kept) { --stepped; set_later = a; *kept = (ulong)(a + 2); }
    kernel void look(global ulong* kept, global int* out) {
      out[0] = *stepped; out[1] = *set_later; out[2] = *(global int*)*kept; out[3] = stepped - set_later;
    })";
  for (const Session& cl : chip_sessions()) {
    INFO(device_name(cl));
    const Mem out = cl.buffer(16);
    const std::array programs = {cl.build(source, "-cl-std=CL3.0"), cl.build(source, "-cl-std=CL3.0")};
    const std::array kept = {cl.buffer(8), cl.buffer(8)};
    for (int i = 0; i < 2; ++i) cl.run(make(clCreateKernel, programs[i], "change"), {{1}}, kept[i]);
    for (int i = 0; i < 2; ++i) {
      cl.run(make(clCreateKernel, programs[i], "look"), {{1}}, kept[i], out);
      CHECK(cl.read<int>(out) == std::vector{6, 5, 7, 1});
    }
  }
}

TEST_CASE("A table of pointers to constants follows its object") {
  for (const Session& cl : chip_sessions()) {
    const Kernel kernel = cl.kernel(R"(constant int a[] = {5, 6}, b[] = {8, 9};
      constant int* constant rows[] = {a, b + 1};
      kernel void run(global int* p) { p[get_global_id(0)] += *rows[get_global_id(0)]; })");
    const Mem sums = cl.buffer(8);
    for (int round = 0; round < 3; ++round) cl.run(kernel, {{2}}, sums);
    CHECK(cl.read<int>(sums) == std::vector{15, 27});
  }
}

TEST_CASE("What was written before a release is read after the acquire") {
  const std::string source = R"(kernel void run(global int* data, global int* out) {
      local atomic_int ready;
      const int before = *data;
      if (get_local_id(0) == 0) atomic_init(&ready, 0);
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      const int early = data[1];
      if (get_local_id(0) == 63) {
        data[0] = before + 41;
        atomic_store(&ready, 1);
        for (int i = 0; i < 9000; ++i) atomic_load_explicit(&ready, memory_order_relaxed);
      } else if (get_local_id(0) < 32) {
        while (!atomic_load(&ready));
        out[get_local_id(0)] = data[0] + early;
      }
    })";
  for (const Session& cl : chip_sessions()) {
    INFO(device_name(cl));
    const Mem out = cl.buffer(4 * 32);
    cl.run(cl.kernel(source, "run", "-cl-std=CL3.0"), {{64}, {64}}, cl.buffer(std::vector{1, 100}), out);
    CHECK(cl.read<int>(out) == std::vector(32, 142));
  }
  const TempDir folder;
  const std::string publish =
      "kernel void run(global int* p, global atomic_int* flag) { *p = 1; atomic_store_explicit(flag, 1, ORDER); }";
  const auto sends = [&](const std::string& order) {
    return occurrences(run_program({build_dir() / "cruller-compiler", folder.write("k.cl", publish), "--target", "gen8",
                                    "--options", "-cl-std=CL3.0 -DORDER=memory_order_" + order, "--emit", "asm"})
                           .out,
                       "send");
  };
  CHECK(sends("release") > sends("relaxed"));
}

TEST_CASE("Integers wider than 64 bits, and products that overflow") {
  const std::vector<int64_t> values = {0, 1, -1, INT64_MIN, INT64_MAX, 0xffffffff, -0x123456789abcdef, 3037000500};
  std::vector<int64_t> expected;
  for (const int64_t x : values) {
    for (const int64_t y : values) {
      const __uint128_t wide =
          __uint128_t{static_cast<uint64_t>(x)} * static_cast<uint64_t>(y) + (__uint128_t{1} << 95) - x;
      int64_t product = 0;
      expected.insert(expected.end(),
                      {static_cast<int64_t>(wide >> 64), static_cast<int64_t>(wide % (static_cast<uint64_t>(y) | 1)),
                       __builtin_mul_overflow(x, y, &product)});
    }
  }
  for (const Session& cl : chip_sessions()) {
    INFO(device_name(cl));
    const Mem out = cl.buffer(8 * expected.size());
    cl.run(cl.kernel(R"(kernel void run(global long* in, global long* out) {
        const int i = get_global_id(0);
        const long x = in[i / 8], y = in[i % 8];
        const unsigned long long wide = (unsigned long long)(ulong)x * (ulong)y + (1ULL << 95) - x;
        long product;
        vstore3((long3)(wide >> 64, wide % ((ulong)y | 1), __builtin_mul_overflow(x, y, &product)), i, out);
      })"),
           {{64}}, cl.buffer(values), out);
    CHECK(cl.read<int64_t>(out) == expected);
  }
}

TEST_CASE("Idle lanes, large terms of an address and aliased arguments do no harm") {
  const std::string source =
      R"(kernel void run(global int* a, global int* b, constant int* table, long far, int offset) {
      const int i = get_global_id(0), v = a[i], c = i & 3;
      int sum = 0;
      if (v <= 35) sum += table[35 - v];
      if ((v + 1) % 3 < c) sum += 1000 / c;
      sum += a[(far + i) - (far - 64)] + a[(uint)(offset + i) - (uint)offset + 64];
      a[i] = sum;
      b[i] += 1;
      a[i + 128] = a[i];
    })";
  std::vector<int> values(192);
  std::iota(values.begin(), values.end(), 0);
  std::vector<int> expected = values;
  for (int i = 0; i < 64; ++i)
    expected[i] = expected[i + 128] =
        (i <= 35 ? 35 - i : 0) + ((i + 1) % 3 < i % 4 ? 1000 / (i % 4) : 0) + 2 * (i + 64) + 1;
  for (const Session& cl : chip_sessions()) {
    INFO(device_name(cl));
    const Mem both = cl.buffer(values);
    cl.run(cl.kernel(source), {{64}}, both, both, cl.buffer(4 * 36, values.data()), cl_long{INT64_MAX - 99},
           INT32_MAX - 64);
    CHECK(cl.read<int>(both) == expected);
  }
}

}  // namespace cruller::test
