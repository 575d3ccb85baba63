#include <sys/mman.h>

#include <catch2/catch.hpp>

#include "support/opencl.h"

namespace cruller::test {

TEST_CASE("No load or store reaches a page that no work-item does") {
  constexpr size_t page = 4096;
  auto* pages = static_cast<uint8_t*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(pages + page, page, PROT_READ | PROT_WRITE) == 0);
  uint8_t* bytes = pages + page;
  for (size_t i = 0; i < page; ++i) bytes[i] = i * 7 + i / 256;

  struct Case {
    const char* index;
    int (*expected)(int i, const uint8_t* bytes);
  };
  const Case test = GENERATE(Case{"i - 5", [](int i, const uint8_t*) { return i - 5; }},
                             Case{"4100 - i", [](int i, const uint8_t*) { return 4100 - i; }},
                             Case{"i * 3 - 1000", [](int i, const uint8_t*) { return i * 3 - 1000; }},
                             Case{"i / 2 + 3000", [](int i, const uint8_t*) { return i / 2 + 3000; }},
                             Case{"i * 7 / 5 - 9", [](int i, const uint8_t*) { return i * 7 / 5 - 9; }},
                             Case{"in[i & 4095] + 4000", [](int i, const uint8_t* in) { return in[i & 4095] + 4000; }});
  INFO(test.index);
  {
    const Session cl;
    const Kernel kernel =
        cl.kernel(std::string("kernel void run(global const uchar* in, global int* out) {"
                              "int i = get_global_id(0), at = ") +
                  test.index + "; out[i] = -1; if (out[i + 5000] == 0 && at >= 0 && at < 4096) out[i] = in[at]; }");
    const Mem out = cl.buffer(std::vector<int>(10000));
    cl.run(kernel, {{4999}}, make(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, page, static_cast<void*>(bytes)),
           out);
    std::vector<int> expected(10000);
    for (int i = 0; i < 4999; ++i) {
      const int at = test.expected(i, bytes);
      expected[i] = at >= 0 && at < 4096 ? bytes[at] : -1;
    }
    CHECK(cl.read<int>(out) == expected);
  }
  munmap(pages, 3 * page);
}

TEST_CASE("Every byte finds its entry of a table, in every lane") {
  std::vector<uint8_t> table(256), in(256 * 32), expected(in.size());
  for (size_t i = 0; i < table.size(); ++i) table[i] = i * 167 + 13;
  for (size_t i = 0; i < in.size(); ++i) {
    in[i] = i / 32 + i % 32 * 37;
    expected[i] = table[in[i]];
  }
  const Session cl;
  const Kernel kernel =
      cl.kernel(R"(kernel void run(global const uchar* in, global const uchar* table, global uchar* out) {
    out[get_global_id(0)] = table[in[get_global_id(0)]];
  })");
  const Mem out = cl.buffer(in.size());
  cl.run(kernel, {{in.size()}}, cl.buffer(in), cl.buffer(table), out);
  CHECK(cl.read<uint8_t>(out) == expected);
}

TEST_CASE("A work-item sees its own store through another argument that is the same buffer") {
  const Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void run(global const int* in, global int* out) {
    int i = get_global_id(0) * 4;
    out[i + 1] = in[i] + 1;
    out[i + 2] = in[i + 1] + 1;
    out[i + 3] = in[i + 2] + 1;
    out[i] = in[i + 3] + 1;
  })");
  const Mem both = cl.buffer(std::vector<int>(512));
  cl.run(kernel, {{128}}, both, both);
  std::vector<int> expected(512);
  for (int i = 0; i < 512; ++i) expected[i] = i % 4 == 0 ? 4 : i % 4;
  CHECK(cl.read<int>(both) == expected);
}

TEST_CASE("The rest of a group goes on when some work-items return before a barrier") {
  const Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void run(global int* out, int n) {
    local int shared[64];
    int me = get_local_id(0);
    if (me >= n) return;
    shared[me] = me * me;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = shared[n - 1 - me];
  })",
                                  "run", GENERATE("", "-cruller-scalar"));
  const Mem out = cl.buffer(std::vector<int>(64, -1));
  cl.run(kernel, {{64}, {64}}, out, 37);
  std::vector<int> expected(64, -1);
  for (int i = 0; i < 37; ++i) expected[i] = (36 - i) * (36 - i);
  CHECK(cl.read<int>(out) == expected);
}

TEST_CASE("The larger of two halves may be found in floats") {
  const Session cl;
  const Kernel kernel = cl.kernel(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void run(global half* p) { p[0] = (half)fmax((float)p[0], (float)p[1]); })");
  constexpr uint16_t one = 0x3c00, two = 0x4000;
  const Mem halves = cl.buffer(std::vector{one, two});
  cl.run(kernel, {{1}}, halves);
  CHECK(cl.read<uint16_t>(halves) == std::vector{two, two});
}

TEST_CASE("A program that is large enough to compile in parts is whole") {
  constexpr int kernels = 24, steps = 30;
  const bool shares_variable = GENERATE(false, true);
  std::string source = "constant uint table[] = {3, 5, 7};\nglobal uint runs;\n";
  if (!shares_variable) source = "constant uint table[] = {3, 5, 7};\n#define runs p[9]\n";
  for (int k = 0; k < kernels; ++k) {
    source += "kernel void k" + std::to_string(k) + "(global uint* p) { uint x = p[0];\n";
    for (int i = 0; i < steps; ++i) source += "x = x * table[x % 3] + " + std::to_string(k + i) + ";\n";
    source += "p[0] = x; p[1] = ++runs; }\n";
  }
  source += "kernel void both(global uint* p) { k0(p); k1(p); }\n";
  const Session cl;
  const Program program = cl.build(source, "-cl-std=CL3.0");
  const Mem state = cl.buffer(std::vector<uint32_t>(10));
  uint32_t x = 0;
  for (int k = 0; k < kernels + 2; ++k) {
    const std::string name = k < kernels ? "k" + std::to_string(k) : "both";
    if (k <= kernels) cl.run(make(clCreateKernel, program, name.c_str()), {{1}}, state);
    for (int i = 0; i < steps; ++i) x = x * std::array{3, 5, 7}[x % 3] + k % kernels + i;
  }
  CHECK(cl.read<uint32_t>(state)[0] == x);
  CHECK(cl.read<uint32_t>(state)[1] == kernels + 2);
  CHECK_THROWS_WITH(cl.build(source + "void absent(void); kernel void last() { absent(); }", "-cl-std=CL3.0"),
                    Catch::Contains("absent is called but not defined"));
}

TEST_CASE("A kernel on the scalar path says why") {
  const Session cl;
  const char* source = "kernel void run(global int* p) { p[get_global_id(0)] = 1; }";
  CHECK_THAT(cl.log(cl.build(source, "-cruller-scalar")), Catch::Contains("run runs one work-item at a time, since"));
  CHECK(cl.log(cl.build(source)).empty());
  CHECK(cl.log(cl.build(source, "-cruller-scalar -w")).empty());
}

}  // namespace cruller::test
