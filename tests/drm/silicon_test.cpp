// What real chips and i915 demand, which the simulator demands too. Each test has a simulated device of its own, and so
// runs in a process of its own.
#include <catch2/catch.hpp>
#include <cstdlib>
#include <numeric>

#include "drm/chip.h"
#include "drm/pace.h"
#include "drm/simulated/simulated_node.h"
#include "support/command_buffers.h"
#include "support/opencl.h"
#include "support/process.h"

namespace cruller::test {
namespace {

/// True in the child that runs the present test on one of these chips. The parent checks that each child passes.
bool in_child_on(std::initializer_list<std::string> chips) {
  if (std::getenv("SILICON_TEST_CHILD")) return true;
  const std::string name = Catch::getResultCapture().getCurrentTestName();
  for (const std::string& chip : chips) {
    const Ended ended =
        run_program({build_dir() / "tests/drm/drm_tests", name.substr(0, name.find(',')) + "*"},
                    {.environment = {{"SILICON_TEST_CHILD", chip}, {"CRULLER_DEVICE", "sim:" + chip}}, .folder = {}});
    INFO(chip << "\n" << ended.out << ended.err);
    CHECK_THAT(ended.out, Catch::Contains("All tests passed"));
  }
  return false;
}

sim::Simulator& own_simulator() { return *drm::find_simulator(std::getenv("SILICON_TEST_CHILD")); }

/// What a context has been told.
struct Listener {
  explicit Listener(Session& cl) {
    const auto hear = [](const char* text, const void*, size_t, void* self) {
      static_cast<Listener*>(self)->heard += text;
    };
    cl.context = make(clCreateContext, nullptr, 1, &cl.device, +hear, this);
    cl.queue = make(clCreateCommandQueueWithProperties, cl.context, cl.device, nullptr);
  }
  std::string heard;
};

constexpr const char* rounds_source = R"(kernel void run(global uint* p, uint rounds) {
    const uint i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0);
    uint x = i + get_group_id(0) + get_group_id(1) * 100 + get_group_id(2) * get_num_groups(0);
    while (rounds--) x = x * 5 + (x >> 7);
    p[i] += x;
  })";

uint32_t after_rounds(uint32_t x, uint32_t rounds) {
  while (rounds--) x = x * 5 + (x >> 7);
  return x;
}

TEST_CASE("a kernel samples what the one before it in the batch wrote to an image") {
  if (!in_child_on({"ivb", "byt", "hsw", "chv", "skl"})) return;
  const Session cl;
  const cl_image_format format{CL_R, CL_UNSIGNED_INT32};
  const std::array images = {cl.image(format, 16, 4, std::vector<uint32_t>(64, 7).data()), cl.image(format, 16, 4)};
  const Kernel kernel = cl.kernel(R"(kernel void run(read_only image2d_t from, write_only image2d_t to) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imageui(to, at, read_imageui(from, at) + 1);
    })");
  const Event gate = make(clCreateUserEvent, cl.context);
  cl_event opening = gate;
  check(clEnqueueBarrierWithWaitList(cl.queue, 1, &opening, nullptr));
  for (int i = 0; i < 3; ++i) {
    Session::set_args(kernel, images[i % 2], images[1 - i % 2]);
    check(cl.enqueue(kernel, {{16, 4}}));
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(cl.read<uint32_t>(images[1]) == std::vector<uint32_t>(64, 10));
  CHECK(own_simulator().counters().batches == 1);
}

TEST_CASE("comparisons keep to the errata of flags") {
  if (!in_child_on({"ivb", "byt", "bdw", "skl"})) return;
  const Session cl;
  const Mem numbers = cl.buffer(std::vector{5, 6, -9, 70});
  cl.run(cl.kernel("kernel void run(global int4* p) { p[get_global_id(0)] = p[get_global_id(0)] > 5; }"), {{1}},
         numbers);
  CHECK(cl.read<int>(numbers) == std::vector{0, -1, 0, -1});
  const Mem reals = cl.buffer(std::vector{1.5F, 3.0F});
  cl.run(cl.kernel("kernel void run(global float* p) { if (p[get_global_id(0)] > 2) p[get_global_id(0)] = 0; }"), {{2}},
         reals);
  CHECK(cl.read<float>(reals) == std::vector{1.5F, 0.0F});
}

TEST_CASE("a coordinate just below zero is in the border") {
  if (!in_child_on({"byt", "skl"})) return;
  const Session cl;
  const Mem image = cl.image({CL_R, CL_FLOAT}, 2, 2, std::vector(4, 9.0F).data());
  const Kernel kernel = cl.kernel(R"(kernel void run(read_only image2d_t image, sampler_t given, global float* p) {
      const float c = p[get_global_id(0)];
      const sampler_t fixed = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
      p[get_global_id(0)] = read_imagef(image, fixed, (float2)(c, 0)).x + read_imagef(image, given, (float2)(0, c)).x;
    })");
  const Mem values = cl.buffer(std::vector{-0x1p-30F, -0.0F, 0x1p-30F, -0.25F});
  cl.run(kernel, {{4}}, image, make(clCreateSampler, cl.context, CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST), values);
  CHECK(cl.read<float>(values) == std::vector{0.0F, 18.0F, 18.0F, 0.0F});
}

TEST_CASE("a kernel with many arguments takes groups that fit the CURBE") {
  if (!in_child_on({"byt", "ivb-gt1", "ivb"})) return;
  const Session cl;
  const Kernel kernel = cl.kernel(R"(typedef struct { uint words[250]; } Many;
    kernel void run(global uint* p, Many many) {
      uint sum = 0;
      _Pragma("unroll") for (int i = 0; i < 250; ++i) sum = sum * get_local_id(0) + many.words[i];
      p[get_global_id(0)] = sum;
    })",
                                  "run", "-cruller-lanes=8");
  const auto most = ask<size_t>(clGetKernelWorkGroupInfo, kernel, cl.device, CL_KERNEL_WORK_GROUP_SIZE);
  CHECK((most == 256) == (std::getenv("SILICON_TEST_CHILD") == std::string("ivb")));
  std::array<uint32_t, 250> many{};
  std::iota(many.begin(), many.end(), 1);
  const Mem sums = cl.buffer(4 * most);
  cl.run(kernel, {{most}, {most}}, sums, many);
  CHECK(cl.read<uint32_t>(sums)[1] == 250 * 251 / 2);
}

TEST_CASE("the L3 of the smallest Apollo Lake is shared out within its ways") {
  if (!in_child_on({"bxt-2x6"})) return;
  const Session cl;
  const Mem value = cl.buffer(std::vector{4});
  cl.run(cl.kernel("kernel void run(global int* p) { *p += 1; }"), {{1}}, value);
  cl.run(cl.kernel("kernel void run(global int* p, volatile local int* q) { *q = *p; *p += *q; }"), {{1}}, value,
         Local{4});
  CHECK(cl.read<int>(value)[0] == 10);
}

TEST_CASE("every Bay Trail is known") {
  for (const uint16_t id : {0x0f30, 0x0f31, 0x0f32, 0x0f33})
    CHECK((drm::find_chip(id) && drm::find_chip(id)->design.name == "Bay Trail"));
}

TEST_CASE("a long launch runs in short batches, even once its arguments have made it longer") {
  if (!in_child_on({"byt", "chv", "skl"})) return;
  const Session cl;
  const Kernel kernel = cl.kernel(rounds_source, "run", "-cl-std=CL3.0");
  const Grid grid{{1003, 50, 21}, {8, 4, 2}, {5, 0, 0}};
  const Mem sums = cl.buffer(4 * 1003 * 50 * 21);
  own_simulator().set_conditions({.instruction_ns = 30});
  for (const cl_uint rounds : {0, 0, 300}) cl.run(kernel, grid, sums, rounds);
  const sim::Counters counters = own_simulator().counters();
  CHECK(counters.nanoseconds > 1'000'000'000);
  CHECK(counters.longest_batch_ns < 3 * drm::batch_budget_ns);
  CHECK(counters.batches < counters.nanoseconds / drm::batch_budget_ns * 2 + 20);
  const auto found = cl.read<uint32_t>(sums);
  uint32_t right = 0;
  for (; right < found.size(); ++right) {
    const uint32_t x = right + right % 1003 / 8 + right / 1003 % 50 / 4 * 100 + right / 1003 / 50 / 2 * 126;
    if (found[right] != 2 * x + after_rounds(x, 300)) break;
  }
  CHECK(right == found.size());
}

TEST_CASE("a kernel that is known to be quick takes one batch") {
  if (!in_child_on({"byt", "skl"})) return;
  const Session cl;
  const Kernel kernel = cl.kernel(rounds_source);
  const Mem sums = cl.buffer(4 << 18);
  cl.run(kernel, {{1 << 18}}, sums, 2);
  const sim::Counters before = own_simulator().counters();
  cl.run(kernel, {{1 << 18}}, sums, 3);
  CHECK(own_simulator().counters().walkers == before.walkers + 1);
}

TEST_CASE("a command buffer of quick launches takes one batch") {
  if (!in_child_on({"byt", "skl"})) return;
  const Session cl;
  const Kernel kernel = cl.kernel("kernel void run(global int* p, int n) { p[get_global_id(0)] += n; }");
  const Mem sums = cl.buffer(4 * 64);
  cl.run(kernel, {{64}}, sums, 1);
  const auto frame = command_buffer(cl);
  for (int i = 0; i < 20; ++i) record_launch(frame, kernel, 64);
  check(clFinalizeCommandBufferKHR(frame));
  const sim::Counters before = own_simulator().counters();
  check(replay(frame));
  CHECK(cl.read<int>(sums) == std::vector(64, 21));
  CHECK(own_simulator().counters().batches == before.batches + 1);
}

TEST_CASE("Gen9 lets other work in between groups, where one wave of them is long") {
  if (!in_child_on({"skl", "bxt"})) return;
  const Session cl;
  const Mem sums = cl.buffer(4 * 3200);
  own_simulator().set_conditions({.instruction_ns = 20'000});
  cl.run(cl.kernel(rounds_source), {{3200}, {32}}, sums, 200);
  CHECK(own_simulator().counters().longest_batch_ns > 640'000'000);
  CHECK(cl.read<uint32_t>(sums)[64] == after_rounds(66, 200));
}

TEST_CASE("after a hang the process goes on with a new context, and once it is banned on the CPU") {
  if (!in_child_on({"ivb", "skl"})) return;
  Session cl;
  const Listener listener(cl);
  const Program program = cl.build(R"(kernel void spin(global volatile int* p) { while (*p >= 0); }
                                      kernel void add(global int* p) { *p += 1; })");
  const Kernel spin = make(clCreateKernel, program, "spin");
  const Kernel add = make(clCreateKernel, program, "add");
  const Mem count = cl.buffer(4);
  own_simulator().set_conditions({.instruction_ns = 100'000});
  for (int hangs = 1; hangs <= 8; ++hangs) {
    CHECK_THROWS(cl.run(spin, {{1}}, count));
    cl.run(add, {{1}}, count);
    CHECK(cl.read<int>(count)[0] == hangs);
  }
  CHECK_THAT(listener.heard, Catch::Contains("hung and was reset") && Catch::Contains("(in spin)"));
  CHECK(ask<cl_bool>(clGetDeviceInfo, cl.device, CL_DEVICE_AVAILABLE));

  CHECK_THROWS(cl.run(spin, {{1}}, count));
  CHECK_THROWS(cl.run(add, {{1}}, count));
  CHECK_THAT(listener.heard, Catch::Contains("now gives the CPU device"));
  CHECK(!ask<cl_bool>(clGetDeviceInfo, cl.device, CL_DEVICE_AVAILABLE));
  cl_device_id instead = nullptr;
  check(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 1, &instead, nullptr));
  const Session next(instead);
  CHECK(ask<cl_device_type>(clGetDeviceInfo, next.device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU);
  const Mem again = next.buffer(std::vector{8});
  next.run(next.kernel("kernel void run(global int* p) { *p += 1; }"), {{1}}, again);
  CHECK(next.read<int>(again)[0] == 9);
}

TEST_CASE("the simulator shows a missing barrier or fence, unless its seed is 0") {
  if (!in_child_on({"bdw"})) return;
  const Session cl;
  const auto is_right = [&](const std::string& body, uint64_t seed) {
    own_simulator().set_conditions({.seed = seed});
    const Mem image = cl.image({CL_R, CL_UNSIGNED_INT32}, 256, 1, std::vector<uint32_t>(256).data());
    const Mem out = cl.buffer(4 * 256);
    cl.run(cl.kernel("kernel void run(global volatile uint* p, global uint* out, read_write image2d_t image) {"
                     "const int i = get_global_id(0); local uint tile[64];" +
                         body + "}",
                     "run", "-cl-std=CL3.0 -cruller-lanes=8"),
           {{256}, {64}}, cl.buffer(4 * 256), out, image);
    return cl.read<uint32_t>(out) == std::vector<uint32_t>(256, 1);
  };
  const auto [wrong, right] = GENERATE(table<std::string, std::string>({
      {"tile[i % 64] = 1; out[i] = tile[i % 64 / 2];",
       "tile[i % 64] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[i % 64 / 2];"},
      {"p[i] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[i] = p[i ^ 63];",
       "p[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); out[i] = p[i ^ 63];"},
      {"p[i] = 1; out[i] = p[i % 64];", "p[i] = 1; out[i] = p[i];"},
      {"int2 at = (int2)(i, 0); write_imageui(image, at, read_imageui(image, at) + 1); "
       "mem_fence(CLK_GLOBAL_MEM_FENCE); out[i] = read_imageui(image, at).x;",
       "int2 at = (int2)(i, 0); write_imageui(image, at, read_imageui(image, at) + 1); mem_fence(CLK_IMAGE_MEM_FENCE); "
       "out[i] = read_imageui(image, at).x;"},
  }));
  INFO(wrong);
  CHECK(is_right(wrong, 0));
  CHECK(!(is_right(wrong, 1) && is_right(wrong, 2) && is_right(wrong, 3)));
  CHECK((is_right(right, 1) && is_right(right, 2) && is_right(right, 3)));
}

}  // namespace
}  // namespace cruller::test
