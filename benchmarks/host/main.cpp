// What each driver costs its host: starting, building, launching and copying.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "common/error.h"
#include "large_program.h"
#include "support/folders.h"
#include "table.h"

namespace cruller::bench {
namespace {

using namespace test;

constexpr const char* nv12_to_rgba = R"(
kernel void run(global const uchar* frame, global uchar4* picture) {
  const int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
  const float luma = 1.164f * (frame[y * width + x] - 16);
  const float2 chroma = convert_float2(vload2(x / 2, frame + (height + y / 2) * width)) - 128;
  picture[y * width + x] = convert_uchar4_sat_rte((float4)(
      luma + 1.793f * chroma.y, luma - 0.213f * chroma.x - 0.533f * chroma.y, luma + 2.112f * chroma.x, 255));
})";

Measurement convert_frame() {
  constexpr size_t side = 64;
  constexpr uint32_t mid_grey = 0xff828282;  // 1.164 * (128 - 16) is 130.
  const Session cl;
  const Mem picture = cl.buffer(side * side * 4);
  cl.run(cl.kernel(nv12_to_rgba), {{side, side}}, cl.buffer(std::vector<uint8_t>(side * side * 3 / 2, 128)), picture);
  return {cl.read<uint32_t>(picture) == std::vector(side * side, mid_grey) ? "" : "the frame is wrong", 0, {}};
}

/// Times a whole process, whose driver keeps its cache in `folder`.
Measurement time_process(const Driver& driver, const TempDir& folder, const std::function<Measurement()>& work) {
  Measurement result;
  const double seconds = seconds_of([&] {
    result = driver.run([&] {
      for (const char* variable : {"XDG_CACHE_HOME", "CRULLER_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"})
        setenv(variable, folder.path().c_str(), 1);
      return work();
    });
  });
  result.seconds = seconds;
  return result;
}

Measurement median_of(int count, const std::function<Measurement()>& measure) {
  std::vector<Measurement> results;
  while (count-- > 0) {
    if (!results.emplace_back(measure()).failure.empty()) return results.back();
  }
  std::ranges::sort(results, {}, &Measurement::seconds);
  return results[results.size() / 2];
}

Measurement start_cold(const Driver& driver) {
  return median_of(5, [&] { return time_process(driver, TempDir(), convert_frame); });
}

Measurement start_warm(const Driver& driver) {
  const TempDir folder;
  time_process(driver, folder, convert_frame);
  return median_of(9, [&] { return time_process(driver, folder, convert_frame); });
}

/// Each kernel is launched once, since a driver may put off its work until then.
Measurement build_large_program() {
  constexpr int kernel_count = 100, side = 16;
  const Session cl;
  const Program program = cl.build(large_program(kernel_count));
  const std::vector<float> zeros(size_t{side} * side);
  const Mem in = cl.buffer(zeros), out = cl.buffer(zeros);
  for (int i = 0; i < kernel_count; ++i)
    cl.run(make(clCreateKernel, program, concat("k", i).c_str()), {{side, side}}, in, out, side, side);
  return {};
}

Measurement time_launches(bool waits) {
  constexpr size_t items = 64;
  const Session cl;
  const Kernel kernel = cl.kernel("kernel void run(global uint* counts) { ++counts[get_global_id(0)]; }");
  const Mem counts = cl.buffer(std::vector<cl_uint>(items));
  Session::set_args(kernel, counts);
  const Grid grid{{items}, {items}};
  cl_uint launches = 0;
  const double seconds = best_seconds(cl, [&] {
    check(cl.enqueue(kernel, grid));
    if (waits) check(clFinish(cl.queue));
    ++launches;
  });
  return {cl.read<cl_uint>(counts) == std::vector(items, launches) ? "" : "some launch was lost", seconds, {}};
}

/// A frame of 20 small launches and a wait, from a command buffer or not.
Measurement time_frame(bool replays) {
  constexpr size_t items = 64, launches = 20;
  const Session cl;
  const Kernel kernel = cl.kernel("kernel void run(global uint* counts) { ++counts[get_global_id(0)]; }");
  const Mem counts = cl.buffer(std::vector<cl_uint>(items));
  Session::set_args(kernel, counts);
  const auto platform = ask<cl_platform_id>(clGetDeviceInfo, cl.device, CL_DEVICE_PLATFORM);
#define FIND(name) reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(platform, #name))
  const auto replay = FIND(clEnqueueCommandBufferKHR);
  cl_command_queue queue = cl.queue;
  cl_command_buffer_khr frame = nullptr;
  if (replays) {
    if (!replay) return {"no command buffers", 0, {}};
    frame = FIND(clCreateCommandBufferKHR)(1, &queue, nullptr, nullptr);
    for (size_t i = 0; i < launches; ++i)
      check(FIND(clCommandNDRangeKernelKHR)(frame, nullptr, nullptr, kernel, 1, nullptr, &items, &items, 0, nullptr,
                                            nullptr, nullptr));
    check(FIND(clFinalizeCommandBufferKHR)(frame));
  }
#undef FIND
  cl_uint frames = 0;
  const double seconds = best_seconds(cl, [&] {
    if (replays) check(replay(0, nullptr, frame, 0, nullptr, nullptr));
    for (size_t i = 0; !replays && i < launches; ++i)
      check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &items, 0, nullptr, nullptr));
    check(clFinish(queue));
    ++frames;
  });
  const bool is_right = cl.read<cl_uint>(counts) == std::vector<cl_uint>(items, frames * launches);
  return {is_right ? "" : "some launch was lost", seconds, {}};
}

/// A 960x540 image of 16-bit pixels, made from padded rows.
Measurement time_image_copy() {
  constexpr size_t width = 960, height = 540, pitch = 1024, origin[3] = {}, region[3] = {width, height, 1};
  std::vector<uint16_t> rows(pitch * height), packed;
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] = i * 40503;
    if (i % pitch < width) packed.push_back(rows[i]);
  }
  const Session cl;
  const cl_image_format format{CL_R, CL_UNSIGNED_INT16};
  const Mem image = make(clCreateImage2D, cl.context, CL_MEM_COPY_HOST_PTR, &format, width, height,
                         pitch * sizeof rows[0], static_cast<void*>(rows.data()));
  const Mem buffer = cl.buffer(packed.size() * sizeof packed[0]);
  const double seconds = best_seconds(
      cl, [&] { check(clEnqueueCopyImageToBuffer(cl.queue, image, buffer, origin, region, 0, 0, nullptr, nullptr)); });
  return {cl.read<uint16_t>(buffer) == packed ? "" : "the copy differs from the image", seconds, {}};
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments[0].starts_with('-'))
    throw Error("no driver is named\nusage: cruller-bench-host NAME=FILE.icd...");
  const std::vector<Driver> drivers(arguments.begin(), arguments.end());

  Table processes(drivers, "ms", 1e-3);
  processes.add_row("cold start", start_cold);
  processes.add_row("warm start", start_warm);
  processes.add_row("100 kernels, cold",
                    [](const Driver& driver) { return time_process(driver, TempDir(), build_large_program); });
  std::puts("");
  Table commands(drivers, "us", 1e-6);
  commands.add_row("launch and wait",
                   [](const Driver& driver) { return driver.run([] { return time_launches(true); }); });
  commands.add_row("queued launch",
                   [](const Driver& driver) { return driver.run([] { return time_launches(false); }); });
  commands.add_row("20 launches", [](const Driver& driver) { return driver.run([] { return time_frame(false); }); });
  commands.add_row("image to buffer", [](const Driver& driver) { return driver.run(time_image_copy); });
  std::puts("");
  Table replays({drivers.front()}, "us", 1e-6);  // Other drivers' revisions of the extension take other arguments.
  replays.add_row("20 launches, replayed",
                  [](const Driver& driver) { return driver.run([] { return time_frame(true); }); });
  return processes.faults() + commands.faults() + replays.faults() != 0;
}

}  // namespace
}  // namespace cruller::bench

int main(int argc, char** argv) { return cruller::bench::run_benchmark(argc, argv, cruller::bench::run); }
