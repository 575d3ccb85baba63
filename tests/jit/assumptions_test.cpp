// The nearest cases to what docs/compiler.md lets a transform assume.
#include <catch2/catch.hpp>
#include <numeric>

#include "common/error.h"
#include "support/opencl.h"

namespace cruller::test {
namespace {

std::vector<uint8_t> distinct_bytes(size_t count) {
  std::vector<uint8_t> bytes(count);
  for (size_t i = 0; i < count; ++i) bytes[i] = i * 167 + i / 256 * 7 + 13;
  return bytes;
}

Kernel kernel_of(const Session& session, const std::string& parameters, const std::string& body) {
  return session.kernel(concat("kernel void run(", parameters, ") { uint i = get_global_id(0);\n", body, "}"), "run",
                        "-cl-std=CL3.0");
}

}  // namespace

TEST_CASE("An idle lane's index does not place a table") {
  const Session cl;
  const std::vector<uint8_t> table = distinct_bytes(256);
  std::vector<uint8_t> in(64, 100), expected(64, table[135]);
  in[0] = 240;
  expected[0] = 0;
  const Mem out = cl.buffer(std::vector<uint8_t>(64));
  cl.run(kernel_of(cl, "global uchar* out, global uchar* in, global uchar* table",
                   "int v = in[i]; if (v <= 235) out[i] = table[235 - v];"),
         {{64}}, out, cl.buffer(in), cl.buffer(table));
  CHECK(cl.read<uint8_t>(out) == expected);
}

TEST_CASE("An idle lane's divisor may be 0") {
  const Session cl;
  const Mem out = cl.buffer(std::vector<int>(64));
  cl.run(kernel_of(cl, "global uint* out, global uint* in", "uint c = i & 3; if (out[i] < c) out[i] = in[i] / c;"),
         {{64}}, out, cl.buffer(std::vector(64, 600)));
  std::vector<int> expected(64);
  for (int i = 0; i < 64; ++i) expected[i] = i % 4 ? 600 / (i % 4) : 0;
  CHECK(cl.read<int>(out) == expected);
}

TEST_CASE("An index may have terms of any size") {
  struct Case {
    const char* index;
    uint32_t start;
    int64_t bias;
    int64_t (*expected)(int64_t i);
  };
  const Case test =
      GENERATE(Case{"((long)(start + i * 256) + bias) >> 8", 0x90000000, -0x8FFFFF80L, [](int64_t i) { return i; }},
               Case{"(long)(start + i) - 0xC0000000L", 0xC0000000, 0, [](int64_t i) { return i; }},
               Case{"(as_int(start + i * 256) + bias) >> 8", 0x7FFFFD00, 1L << 31,
                    [](int64_t i) { return i < 3 ? 0xFFFFFD + i : i - 3; }},
               Case{"(i + bias) / (1L << 48)", 0, 65536, [](int64_t) { return 0L; }},
               Case{"(i + bias) % 0x4000000000000001UL", 0, 64, [](int64_t i) { return i + 64; }});
  INFO(test.index);
  const Session cl;
  const std::vector<uint8_t> in = distinct_bytes(1 << 24);
  std::vector<uint8_t> expected(64);
  for (int i = 0; i < 64; ++i) expected[i] = in[test.expected(i)];
  const Mem out = cl.buffer(64);
  cl.run(kernel_of(cl, "global uchar* out, global uchar* in, uint start, long bias",
                   concat("out[i] = in[", test.index, "];")),
         {{64}}, out, cl.buffer(in), test.start, test.bias);
  CHECK(cl.read<uint8_t>(out) == expected);
}

TEST_CASE("A loop may take a large shift out of its addresses") {
  const Session cl;
  std::vector<int64_t> numbers(65);
  std::vector<int> in(256), expected(64);
  std::iota(in.begin(), in.end(), 0);
  for (int i = 0; i < 65; ++i) numbers[i] = 5'000'000'000 + i * 37 % 256;
  for (int i = 0; i < 64; ++i) expected[i] = i * 37 % 256 + (i + 1) * 37 % 256;
  const Mem out = cl.buffer(std::vector<int>(64));
  cl.run(kernel_of(cl, "global int* out, global long* numbers, global int* in, long shift, int n",
                   "int sum = 0; for (int j = 0; j < n; ++j) sum += in[numbers[i + j] + shift]; out[i] = sum;"),
         {{64}}, out, cl.buffer(numbers), cl.buffer(in), int64_t{-5'000'000'000}, 2);
  CHECK(cl.read<int>(out) == expected);
}

TEST_CASE("A table of ushorts may be at an odd address of the host's") {
  const Session cl;
  std::vector<uint8_t> bytes = distinct_bytes(513);
  const std::vector<uint8_t> in = {1, 2, 3, 200, 77, 255, 0};
  std::vector<uint16_t> expected;
  expected.reserve(in.size());
  for (const uint8_t at : in) expected.push_back(bytes[1 + 2 * at] | bytes[2 + 2 * at] << 8);
  const Mem out = cl.buffer(14);
  cl.run(kernel_of(cl, "global ushort* out, global ushort* table, global uchar* in", "out[i] = table[in[i]];"), {{7}},
         out, make(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 512, static_cast<void*>(&bytes[1])), cl.buffer(in));
  CHECK(cl.read<uint16_t>(out) == expected);
}

TEST_CASE("A counter may be read and reset through another argument") {
  const Session cl;
  const Mem counter = cl.buffer(std::vector{0, 0});
  cl.run(kernel_of(
             cl, "global int* counter, global int* alias",
             "atomic_add(counter, 5); barrier(CLK_GLOBAL_MEM_FENCE); if (i == 0) alias[1] = alias[0], alias[0] = 0;"),
         {{64}, {64}}, counter, counter);
  CHECK(cl.read<int>(counter) == std::vector{0, 320});
}

TEST_CASE("Each work-item keeps what it read of a counter") {
  const std::string read = GENERATE("*(volatile global int*)counter", "atomic_load((global atomic_int*)counter)");
  const Session cl;
  const Kernel kernel = cl.kernel(
      "kernel void run(global int* counter, global int* before, global int* after) { int i = get_global_id(0);"
      "atomic_inc(counter); int seen = " +
          read + "; before[i] = seen; barrier(CLK_GLOBAL_MEM_FENCE); after[i] = seen; }",
      "run", GENERATE("-cl-std=CL2.0", "-cl-std=CL2.0 -cruller-scalar"));
  const Mem before = cl.buffer(256), after = cl.buffer(256);
  cl.run(kernel, {{64}, {64}}, cl.buffer(std::vector{0}), before, after);
  CHECK(cl.read<int>(after) == cl.read<int>(before));
}

TEST_CASE("A group's private memory stays under 2 GiB") {
  const Session cl;
  const Kernel kernel = kernel_of(cl, "global int* out, global int* at",
                                  "uchar bytes[600000]; bytes[at[i]] = 7; barrier(1); out[i] = bytes[at[i]];");
  CHECK(ask<size_t>(clGetKernelWorkGroupInfo, kernel, cl.device, CL_KERNEL_WORK_GROUP_SIZE) == 2048);
  const Mem out = cl.buffer(std::vector<int>(4096));
  const Mem at = cl.buffer(std::vector(4096, 599999));
  cl.run(kernel, {{4096}, {64}}, out, at);
  CHECK(cl.read<int>(out) == std::vector(4096, 7));
  CHECK(cl.enqueue(kernel, {{4096}, {4096}}) == CL_INVALID_WORK_GROUP_SIZE);
}

TEST_CASE("Code grows in step with a kernel's conditional barriers") {
  const Session cl;
  const auto size_with = [&](int count) {
    std::string body = "local int s[256]; int v = a[i];\n";
    for (int j = 0; j < count; ++j)
      body += concat("if (n > ", j, ") { s[i] = v; barrier(1); v += s[(i + 1) & 255]; barrier(1); }\n");
    const Kernel kernel = kernel_of(cl, "global int* a, int n", body + "a[i] = v;");
    const Mem values = cl.buffer(std::vector(256, 1));
    cl.run(kernel, {{256}, {256}}, values, 5);
    CHECK(cl.read<int>(values) == std::vector(256, 32));
    return ask<size_t>(clGetProgramInfo, ask<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM),
                       CL_PROGRAM_BINARY_SIZES);
  };
  CHECK(size_with(40) < 7 * size_with(8));
}

}  // namespace cruller::test
