#include <catch2/catch.hpp>
#include <numeric>

#include "cuda/stand_in/stand_in.h"
#include "support/folders.h"
#include "support/opencl.h"

namespace cruller::test {
namespace {

Session on_stand_in() {
  setenv("CRULLER_DEVICE", "cuda", 1);
  stand_in().starts.clear();
  stand_in().launch_parameter = 1;
  return Session();
}

}  // namespace

TEST_CASE("Copies, fills and maps keep the host's and the card's memory in step") {
  const Session cl = on_stand_in();
  std::vector<uint8_t> expected(4096);
  std::iota(expected.begin(), expected.end(), 0);
  const int allocations = stand_in().allocations;
  {
    const Mem buffer = cl.buffer(expected);
    const std::vector<uint8_t> pattern(expected.begin() + 100, expected.begin() + 228);
    for (size_t size = 1, at = 128; size <= 128; size *= 2, at += 384) {
      check(clEnqueueFillBuffer(cl.queue, buffer, pattern.data(), size, at, 3 * size, 0, nullptr, nullptr));
      for (size_t i = 0; i < 3 * size; ++i) expected[at + i] = pattern[i % size];
    }
    auto* mapped = static_cast<uint8_t*>(
        clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_WRITE, 128, 8, 0, nullptr, nullptr, nullptr));
    CHECK(mapped[0] == pattern[0]);
    mapped[5] = expected[133] = 77;
    check(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, nullptr, nullptr));

    const size_t from[3] = {0, 2, 0}, to[3] = {3, 1, 14}, box[3] = {7, 3, 2};
    check(clEnqueueCopyBufferRect(cl.queue, buffer, buffer, from, to, box, 64, 256, 64, 256, 0, nullptr, nullptr));
    for (size_t i = 0; i < size_t{7} * 3 * 2; ++i) {
      const size_t at = i / 21 * 256 + i / 7 % 3 * 64 + i % 7;
      expected[14 * 256 + 64 + 3 + at] = expected[128 + at];
    }
    CHECK(cl.read<uint8_t>(buffer) == expected);
    check(clFinish(cl.queue));
  }
  CHECK(stand_in().allocations == allocations);
}

TEST_CASE("The grids of a launch cover each work-item once") {
  const Session cl = on_stand_in();
  const Kernel kernel = cl.kernel("kernel void run(global int* p) { p[get_local_id(0)] = 1; }", "run", "-cl-std=CL3.0");
  const Grid grid = GENERATE(Grid{{10, 7}, {4, 3}, {5, 9}}, Grid{{2, 140001}, {1, 2}, {0, 0}});
  cl.run(kernel, grid, cl.buffer(64));
  std::vector<int> visits(grid.global[0] * grid.global[1]);
  for (const auto& [entry, blocks, block, launch] : stand_in().starts) {
    for (size_t d = 0; d < 2; ++d) CHECK(launch.first_id[d] == grid.offset[d] + launch.first_group[d] * grid.group[d]);
    for (size_t y = 0; y < size_t{blocks[1]} * block[1]; ++y) {
      for (size_t x = 0; x < size_t{blocks[0]} * block[0]; ++x) {
        ++visits.at((launch.first_id[1] - grid.offset[1] + y) * grid.global[0] + launch.first_id[0] - grid.offset[0] +
                    x);
      }
    }
  }
  CHECK(std::ranges::count(visits, 1) == std::ssize(visits));
}

TEST_CASE("A fault on the card fails the event, and says why") {
  const Session cl = on_stand_in();
  const Kernel kernel = cl.kernel("kernel void run(global int* p) { *p = 1; }");
  const Mem buffer = cl.buffer(4);
  Session::set_args(kernel, buffer);
  stand_in().next_fault = 700;
  cl_event event = nullptr;
  check(cl.enqueue(kernel, {{1}}, &event));
  const Event owned = own(event);
  CHECK_THROWS_WITH(check(clWaitForEvents(1, &event)), Catch::Contains("OpenCL error -14"));
  CHECK(ask<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_OUT_OF_RESOURCES);
}

TEST_CASE("The driver assembles a program once for each of its versions") {
  const Session cl = on_stand_in();
  const TempDir cache;
  const std::string usual = getenv("CRULLER_CACHE_DIR");
  setenv("CRULLER_CACHE_DIR", cache.path().c_str(), 1);
  const auto assemblies_for_a_build = [&] {
    const int before = stand_in().assemblies;
    cl.kernel("kernel void run(global int* p) { *p = 2; }");
    return stand_in().assemblies - before;
  };
  CHECK(assemblies_for_a_build() == 1);
  CHECK(assemblies_for_a_build() == 0);
  ++stand_in().driver_version;
  CHECK(assemblies_for_a_build() == 1);
  setenv("CRULLER_CACHE_DIR", usual.c_str(), 1);
}

}  // namespace cruller::test
