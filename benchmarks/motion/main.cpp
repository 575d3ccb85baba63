// Motion estimation at 1080p, with 16x16 blocks and a radius of 16x12: Cruller's built-in kernel, beside the same
// search in OpenCL C on each driver, and ffmpeg's exhaustive search.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "common/error.h"
#include "measure.h"
#include "support/folders.h"

namespace cruller::bench {
namespace {

using namespace test;

constexpr int width = 1920;
constexpr int height = 1080;
constexpr size_t across = 120;
constexpr size_t down = 68;
constexpr int margin = 32;

// The frames have margins, made beforehand, so that no read needs a clamp. Each driver is given its best of these.
constexpr const char* searches = R"(
#define PITCH (1920 + 64)
#define CORNER(x, y) ((32 + 16 * (int)(y)) * PITCH + 32 + 16 * (int)(x))
short2 vector_of(uint key) { return (short2)(4 * ((key & 31) - 16), 4 * ((key >> 5 & 31) - 12)); }

uint cost_by_rows(global const uchar* source, global const uchar* reference) {
  ushort16 sums = 0;
  for (int y = 0; y < 16; ++y) sums += convert_ushort16(abs_diff(vload16(0, source + y * PITCH), vload16(0, reference + y * PITCH)));
  ushort8 eight = sums.lo + sums.hi;
  ushort4 four = eight.lo + eight.hi;
  return four.x + four.y + four.z + four.w;
}

kernel void item_for_each_block(global const uchar* source, global const uchar* reference, global short2* vectors) {
  const int corner = CORNER(get_global_id(0), get_global_id(1));
  uint best = UINT_MAX;
  for (int i = 0; i < 768; ++i) best = min(best, cost_by_rows(source + corner, reference + corner + (i / 32 - 12) * PITCH + i % 32 - 16) << 10 | i);
  vectors[get_global_id(1) * 120 + get_global_id(0)] = vector_of(best);
}

kernel void item_for_each_column(global const uchar* source, global const uchar* reference, global short2* vectors) {
  local uint keys[32];
  const int corner = CORNER(get_group_id(0), get_group_id(1)), dx = get_local_id(0);
  uint best = UINT_MAX;
  for (int dy = 0; dy < 24; ++dy) {
    ushort sum = 0;
    for (int y = 0; y < 16; ++y) {
#pragma unroll
      for (int x = 0; x < 16; ++x) sum += abs_diff(source[corner + y * PITCH + x], reference[corner + (y + dy - 12) * PITCH + x + dx - 16]);
    }
    best = min(best, (uint)sum << 10 | dy * 32 + dx);
  }
  keys[dx] = best;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (dx > 0) return;
  for (int i = 1; i < 32; ++i) best = min(best, keys[i]);
  vectors[get_group_id(1) * 120 + get_group_id(0)] = vector_of(best);
}

kernel void vector_of_columns(global const uchar* source, global const uchar* reference, global short2* vectors) {
  const int corner = CORNER(get_global_id(0), get_global_id(1));
  uint16 best = UINT_MAX;
  for (int i = 0; i < 768; i += 16) {
    global const uchar* from = reference + corner + (i / 32 - 12) * PITCH + i % 32 - 16;
    ushort16 sums = 0;
    for (int y = 0; y < 16; ++y) {
#pragma unroll
      for (int x = 0; x < 16; ++x) sums += convert_ushort16(abs_diff((uchar16)source[corner + y * PITCH + x], vload16(0, from + y * PITCH + x)));
    }
    best = min(best, convert_uint16(sums) << 10 | i + (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  }
  uint8 eight = min(best.lo, best.hi);
  uint4 four = min(eight.lo, eight.hi);
  vectors[get_global_id(1) * 120 + get_global_id(0)] = vector_of(min(min(four.x, four.y), min(four.z, four.w)));
})";

/// A textured scene with grain, moved by `shift` pixels each way. With `edge`, its edges repeat that far around it.
std::vector<uint8_t> make_frame(int shift, int edge) {
  std::mt19937 random(shift);
  std::vector<uint8_t> inner(size_t{width} * height);
  for (int i = 0; i < width * height; ++i) {
    const int x = i % width + shift;
    const int y = i / width + shift;
    inner[i] = 120 + 50 * std::sin(0.05 * x + 3 * std::sin(0.02 * y)) +
               40 * std::sin(0.11 * y + 2 * std::sin(0.03 * x)) + random() % 12;
  }
  std::vector<uint8_t> frame;
  for (int y = -edge; y < height + edge; ++y) {
    for (int x = -edge; x < width + edge; ++x)
      frame.push_back(inner[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)]);
  }
  return frame;
}

template <class... Args>
Measurement time_search(const Session& cl, cl_kernel kernel, const Grid& grid, cl_mem vectors, const Args&... args) {
  Measurement result{{}, INFINITY, {}};
  for (int round = 0; round < 6; ++round)
    result.seconds = std::min(result.seconds, seconds_of([&] { cl.run(kernel, grid, args...); }));
  const std::vector<char> bytes = cl.read<char>(vectors);
  result.outputs.emplace_back(bytes.begin(), bytes.end());
  return result;
}

Measurement measure_built_in() {
  const Session cl;
  auto* platform = ask<cl_platform_id>(clGetDeviceInfo, cl.device, CL_DEVICE_PLATFORM);
  const char* name = "block_motion_estimate_intel";
  const Kernel kernel =
      make(clCreateKernel, make(clCreateProgramWithBuiltInKernels, cl.context, 1, &cl.device, name), name);
  const auto create = reinterpret_cast<clCreateAcceleratorINTEL_fn>(
      clGetExtensionFunctionAddressForPlatform(platform, "clCreateAcceleratorINTEL"));
  const cl_motion_estimation_desc_intel modes{0, 0, 0, CL_ME_SEARCH_PATH_RADIUS_16_12_INTEL};
  const auto image = [&](int shift) {
    return cl.image({CL_R, CL_UNORM_INT8}, width, height, make_frame(shift, 0).data());
  };
  const Mem vectors = cl.buffer(4 * across * down);
  return time_search(cl, kernel, {{width, height}}, vectors, create(cl.context, 0, sizeof modes, &modes, nullptr),
                     image(0), image(5), Mem(), vectors, Mem());
}

Measurement measure_search(const char* name, const Grid& grid) {
  const Session cl;
  const Mem vectors = cl.buffer(4 * across * down);
  return time_search(cl, cl.kernel(searches, name), grid, vectors, cl.buffer(make_frame(0, margin)),
                     cl.buffer(make_frame(5, margin)), vectors);
}

/// It searches 29x29 places on one thread. Three frames cost it three searches: two forwards and one backwards.
void show_ffmpeg(double built_in_seconds) {
  const TempDir folder;
  std::string clip = "YUV4MPEG2 W1920 H1080 F25:1 Cmono\n";
  for (const int shift : {5, 0, 5}) {
    const std::vector<uint8_t> frame = make_frame(shift, 0);
    clip += "FRAME\n" + std::string(frame.begin(), frame.end());
  }
  const std::string command = "ffmpeg -v error -nostdin -i '" + folder.write("clip.y4m", clip).string() + "' -vf ";
  int status = 0;
  const auto time_filter = [&](const char* filter) {
    return seconds_of([&] { status |= std::system((command + filter + " -f null -").c_str()); });
  };
  const double each = (time_filter("mestimate=method=esa:search_param=14") - time_filter("null")) / 3;
  if (status == 0)
    std::printf("| ffmpeg | mestimate=method=esa | %.1f | %.1fx |\n", each * 1e3, each / built_in_seconds);
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments[0].starts_with('-'))
    throw Error("no driver is named\nusage: cruller-bench-motion cruller=FILE.icd NAME=FILE.icd...");
  const std::vector<Driver> drivers(arguments.begin(), arguments.end());
  const Measurement built_in = drivers[0].run(measure_built_in);
  if (!built_in.failure.empty()) throw Error(built_in.failure);
  std::printf(
      "| driver | search | ms | against the built-in |\n| --- | --- | ---: | ---: |\n| cruller | built-in | %.1f | |\n",
      built_in.seconds * 1e3);
  const std::pair<const char*, Grid> forms[] = {{"item_for_each_block", {{across, down}}},
                                                {"item_for_each_column", {{32 * across, down}, {32, 1}}},
                                                {"vector_of_columns", {{across, down}}}};
  bool agreed = true;
  for (const Driver& driver : drivers) {
    for (const auto& form : forms) {
      const Measurement result = driver.run([&] { return measure_search(form.first, form.second); });
      const bool same = result.outputs == built_in.outputs;
      agreed &= same;
      std::printf("| %s | %s | %.1f | %.1fx |%s\n", driver.name.c_str(), form.first, result.seconds * 1e3,
                  result.seconds / built_in.seconds, same ? "" : (" WRONG " + result.failure).c_str());
    }
  }
  show_ffmpeg(built_in.seconds);
  return agreed ? 0 : 1;
}

}  // namespace
}  // namespace cruller::bench

int main(int argc, char** argv) { return cruller::bench::run_benchmark(argc, argv, cruller::bench::run); }
