#include <catch2/catch.hpp>
#include <numeric>
#include <random>
#include <thread>

#include "common/files.h"
#include "cuda/stand_in/stand_in.h"
#include "support/command_buffers.h"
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

TEST_CASE("SPIR 1.2 builds, though its samplers are integers") {
  const Session cl = on_stand_in();
  const std::string bytes = read_file(SPIR_SAMPLE);
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  const size_t size = bytes.size();
  const Program program = make(clCreateProgramWithBinary, cl.context, 1, &cl.device, &size, &data, nullptr);
  CHECK(clBuildProgram(program, 0, nullptr, "-x spir -spir-std=1.2", nullptr, nullptr) == CL_SUCCESS);
}

TEST_CASE("The host may write one part of a buffer while the card writes the others") {
  constexpr size_t part_size = 256, part_count = 8;
  const Session cl = on_stand_in();
  std::vector<uint8_t> expected(part_size * part_count);
  const Mem buffer = cl.buffer(expected);
  std::vector<Mem> parts;
  for (size_t i = 0; i < part_count; ++i) {
    const cl_buffer_region region{i * part_size, part_size};
    parts.push_back(make(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
  }
  std::array<uint8_t*, part_count> mapped{};
  const auto unmap = [&](size_t i) {
    check(clEnqueueUnmapMemObject(cl.queue, parts[i], std::exchange(mapped[i], nullptr), 0, nullptr, nullptr));
  };
  std::mt19937 random(1);
  for (int step = 0; step < 2000; ++step) {
    const size_t i = random() % part_count, at = random() % part_size, size = 1 + random() % (part_size - at);
    const auto value = static_cast<uint8_t>(random());
    uint8_t* model = &expected[i * part_size];
    if (mapped[i]) {
      REQUIRE(std::equal(model, model + part_size, mapped[i]));
      std::fill_n(mapped[i] + at, size, value);
      std::fill_n(model + at, size, value);
      if (value % 2) unmap(i);
    } else if (value % 3) {
      check(clEnqueueFillBuffer(cl.queue, parts[i], &value, 1, at, size, 0, nullptr, nullptr));
      std::fill_n(model + at, size, value);
    } else {
      mapped[i] = static_cast<uint8_t*>(clEnqueueMapBuffer(cl.queue, parts[i], CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                           part_size, 0, nullptr, nullptr, nullptr));
    }
  }
  for (size_t i = 0; i < part_count; ++i) {
    if (mapped[i]) unmap(i);
  }
  CHECK(cl.read<uint8_t>(buffer) == expected);
}

TEST_CASE("The grids of a launch cover each work-item once") {
  const Session cl = on_stand_in();
  const Kernel kernel = cl.kernel("kernel void run(global int* p) { p[get_local_id(0)] = 1; }", "run", "-cl-std=CL3.0");
  const Grid grid = GENERATE(Grid{{10, 7}, {4, 3}, {5, 9}}, Grid{{2, 140001}, {1, 2}, {0, 0}});
  cl.run(kernel, grid, cl.buffer(64));
  std::vector<int> visits(grid.global[0] * grid.global[1]);
  for (const auto& [entry, shape, launch, argument, way] : stand_in().starts) {
    const auto& [blocks, block, shared_size] = shape;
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

TEST_CASE("A launch that the driver refuses on the thread that enqueues it fails its event") {
  const Session cl = on_stand_in();
  const Kernel kernel = cl.kernel("kernel void run(global int* p) { *p = 1; }");
  const Mem buffer = cl.buffer(4);
  cl.run(kernel, {{1}}, buffer);
  stand_in().next_refusal = 1;
  cl_event event = nullptr;
  check(cl.enqueue(kernel, {{1}}, &event));
  const Event owned = own(event);
  CHECK(stand_in().next_refusal == 0);
  CHECK(clWaitForEvents(1, &event) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_CASE("Launches start in order, each once, and end though the host never flushes") {
  using Way = StandIn::Way;
  const Session cl = on_stand_in();
  const int allocations = stand_in().allocations;
  {
    const Kernel kernel = cl.kernel("kernel void run(global int* p) { p[get_local_id(0)] = 1; }");
    const Mem buffer = cl.buffer(4);
    cl.run(kernel, {{1}}, buffer);
    const size_t groups = GENERATE(1, 1000);
    cl_event last = nullptr;
    for (size_t i = 1; i <= 3000; ++i) check(cl.enqueue(kernel, {{groups}, {1}, {i}}, i == 3000 ? &last : nullptr));
    const Event owned = own(last);
    while (ask<cl_int>(clGetEventInfo, last, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE)
      std::this_thread::yield();
    REQUIRE(stand_in().starts.size() == 3001);
    CHECK(std::ranges::is_sorted(stand_in().starts, std::less_equal(),
                                 [](const auto& start) { return start.launch.first_id[0]; }));
    CHECK(std::ranges::count(stand_in().starts, groups == 1 ? Way::graph : Way::overlapped, &StandIn::Start::way) > 0);
  }
  CHECK(stand_in().allocations == allocations);
}

TEST_CASE("A command buffer is one graph for each run of launches, and an update changes only its own node") {
  const Session cl = on_stand_in();
  stand_in().launch_parameter = 2;
  const bool has_graphs = GENERATE(true, false), has_fill = GENERATE(false, true);
  const int allocations = stand_in().allocations, runs = !has_graphs ? 0 : has_fill ? 2 : 1;
  stand_in().refuses_graphs = !has_graphs;
  stand_in().graphs = {};
  {
    const Kernel kernel = cl.kernel("kernel void run(global int* p, int n) { p[get_local_id(0)] += n; }");
    const Mem values = cl.buffer(64);
    const auto frame = command_buffer(cl, CL_COMMAND_BUFFER_MUTABLE_KHR);
    std::vector<int> expected(20);
    std::iota(expected.begin(), expected.end(), 0);
    cl_mutable_dispatch_config_khr update{};
    for (const int n : expected) {
      if (has_fill && n == 5)
        check(clCommandFillBufferKHR(frame, nullptr, values, &n, 4, 0, 64, 0, nullptr, nullptr, nullptr));
      Session::set_args(kernel, values, n);
      update.command = record_launch(frame, kernel, 8, 8);
    }
    check(clFinalizeCommandBufferKHR(frame));
    const auto replayed = [&] {
      stand_in().starts.clear();
      check(replay(frame));
      check(clFinish(cl.queue));
      std::vector<int> arguments;
      for (const StandIn::Start& start : stand_in().starts) arguments.push_back(start.last_argument);
      return arguments;
    };
    for (int i = 0; i < 3; ++i) CHECK(replayed() == expected);
    CHECK(stand_in().graphs.started == 3 * runs);
    CHECK(stand_in().graphs.changed == 0);

    expected.back() = 77;
    const cl_mutable_dispatch_arg_khr argument{1, sizeof(int), &expected.back()};
    const size_t size = 16;
    update.type = CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR;
    update.num_args = 1;
    update.arg_list = &argument;
    update.global_work_size = &size;
    const cl_mutable_base_config_khr updates{CL_STRUCTURE_TYPE_MUTABLE_BASE_CONFIG_KHR, nullptr, 1, &update};
    check(clUpdateMutableCommandsKHR(frame, &updates));
    for (int i = 0; i < 2; ++i) CHECK(replayed() == expected);
    CHECK(stand_in().starts.back().shape.gridDim[0] == 2);
    CHECK(stand_in().graphs.changed == (has_graphs ? 1 : 0));
    CHECK(stand_in().graphs.made == runs);

    stand_in().next_refusal = 1;
    CHECK_THROWS(replayed());
    CHECK(replayed() == expected);
  }
  stand_in().refuses_graphs = false;
  CHECK(stand_in().allocations == allocations);
}

TEST_CASE("An image is read as a texture if its format and rows allow, and never under the launch that writes it") {
  const Session cl = on_stand_in();
  stand_in().launch_parameter = 3;
  stand_in().textures.clear();
  const Kernel kernel =
      cl.kernel(R"(kernel void run(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, sampler, convert_float2(at) / 7));
  })");
  const auto [order, is_texture] = GENERATE(table<cl_channel_order, bool>({{CL_RG, true}, {CL_ARGB, false}}));
  const cl_image_format format{order, CL_UNORM_INT8};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = 1001;
  shape.image_height = 300;
  const Mem a = make(clCreateImage, cl.context, 0, &format, &shape, nullptr),
            b = make(clCreateImage, cl.context, 0, &format, &shape, nullptr);
  const auto sampler = make(clCreateSampler, cl.context, CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR);
  for (const bool is_back : {false, true, false, true}) {
    Session::set_args(kernel, is_back ? b : a, sampler, is_back ? a : b);
    check(cl.enqueue(kernel, {{1001, 300}}));
  }
  check(clFinish(cl.queue));
  REQUIRE(stand_in().textures.size() == (is_texture ? 2 : 0));
  for (const auto& [resource, sampling] : stand_in().textures) {
    CHECK((resource.width == 1001 && resource.height == 300 && resource.numChannels == 2));
    CHECK(sampling.addressMode[1] == cuda::CU_TR_ADDRESS_MODE_MIRROR);
    CHECK(sampling.filterMode == cuda::CU_TR_FILTER_MODE_LINEAR);
    CHECK(sampling.flags == cuda::CU_TRSF_NORMALIZED_COORDINATES);
    CHECK(std::ranges::count(stand_in().starts, StandIn::Way::overlapped, &StandIn::Start::way) == 0);
  }
}

TEST_CASE("Large transfers go through pinned memory, whole and in rectangles") {
  const Session cl = on_stand_in();
  std::vector<uint32_t> expected(5 << 20);
  std::iota(expected.begin(), expected.end(), 0);
  const Mem buffer = cl.buffer(expected);
  for (int i = 0; i < 2; ++i) CHECK((cl.read<uint32_t>(buffer) == expected));
  REQUIRE(stand_in().pinned.size() == 1);
  const std::vector<uint32_t> original = expected;
  const size_t from[3] = {4, 0, 0}, to[3] = {8, 1, 0}, box[3] = {3000, 4000, 1};
  check(clEnqueueWriteBufferRect(cl.queue, buffer, CL_TRUE, to, from, box, 4096, 0, 3200, 0, original.data(), 0,
                                 nullptr, nullptr));
  for (size_t y = 0; y < 4000; ++y) std::copy_n(&original[y * 800 + 1], 750, &expected[(y + 1) * 1024 + 2]);
  CHECK((cl.read<uint32_t>(buffer) == expected));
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

TEST_CASE("Rows are copied even if the driver refuses their pitch") {
  const Session cl = on_stand_in();
  stand_in().is_strict_on_pitches = true;
  std::vector<uint8_t> given(100), back(100), expected(100);
  std::iota(given.begin(), given.end(), 1);
  const Mem first = cl.buffer(size_t{200}), second = cl.buffer(size_t{200});
  const size_t start[3] = {}, box[3] = {7, 5, 1};
  CHECK(clEnqueueWriteBufferRect(cl.queue, first, CL_TRUE, start, start, box, 13, 0, 11, 0, given.data(), 0, nullptr,
                                 nullptr) == CL_SUCCESS);
  CHECK(clEnqueueCopyBufferRect(cl.queue, first, second, start, start, box, 13, 0, 17, 0, 0, nullptr, nullptr) ==
        CL_SUCCESS);
  CHECK(clEnqueueReadBufferRect(cl.queue, second, CL_TRUE, start, start, box, 17, 0, 9, 0, back.data(), 0, nullptr,
                                nullptr) == CL_SUCCESS);
  stand_in().is_strict_on_pitches = false;
  for (size_t i = 0; i < box[0] * box[1]; ++i) expected[i / 7 * 9 + i % 7] = given[i / 7 * 11 + i % 7];
  CHECK(back == expected);
}

}  // namespace cruller::test
