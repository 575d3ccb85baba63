// Generated kernels, launched from two threads in ways that keep changing, give the bits that their general binary
// does. GENERATOR_FIRST and GENERATOR_COUNT choose the seeds.
#include <bit>
#include <future>
#include <random>

#include "common/error.h"
#include "support/kernel_generator.h"
#include "variants/stage.h"

namespace cruller::test {
namespace {

unsigned seed_setting(const char* variable, unsigned otherwise) {
  const char* text = std::getenv(variable);
  return text ? std::stoul(text) : otherwise;
}

template <class T>
T pick(std::mt19937& random, std::initializer_list<T> choices) {
  return choices.begin()[random() % choices.size()];
}

/// Sets a kernel's arguments in the way of this number, and gives the grid and what the kernel writes.
using Arranger = std::function<std::pair<Grid, std::vector<Mem>>(const Session&, cl_kernel, unsigned way)>;

/// Each thread has its own queue and kernel object, and they share the program's variants. Returns how many launches
/// ran as one.
unsigned compare_ways(cl_device_id device, const std::string& source, unsigned seed, const Arranger& arrange) {
  constexpr unsigned ways = 3;
  const Session cl(device);
  cruller_set("CRULLER_SPECIALISE", "off");
  const Program general = cl.build(source, "-cl-std=CL3.0 -w");
  cruller_set("CRULLER_SPECIALISE", "always");
  const Program special = cl.build(source, "-cl-std=CL3.0 -w");

  std::atomic<unsigned> as_variants = 0;
  const auto results_of = [&](const Session& session, cl_program program, unsigned way) {
    const Kernel kernel = make(clCreateKernel, program, "run");
    const auto [grid, outputs] = arrange(session, kernel, way);
    as_variants += Stage::launch(session, kernel, grid);
    std::vector<std::vector<char>> results;
    for (const Mem& output : outputs) results.push_back(session.read<char>(output));
    return results;
  };
  std::vector<std::vector<std::vector<char>>> expected(ways);
  for (unsigned way = 0; way < ways; ++way) expected[way] = results_of(cl, general, way);

  const auto work = [&](unsigned thread) {
    Session own_queue = cl;
    own_queue.queue = make(clCreateCommandQueue, cl.context, device, 0);
    std::mt19937 random(seed * 2 + thread);
    for (unsigned turn = 0; turn < 24; ++turn) {
      const unsigned way = turn < 2 ? 0 : random() % ways;
      if (results_of(own_queue, special, way) != expected[way]) return concat("way ", way, " differs in turn ", turn);
      if (turn % 8 == 7) Stage::await_background();
    }
    return std::string();
  };
  std::future<std::string> other = std::async(std::launch::async, work, 1);
  const std::string difference = work(0) + other.get();
  Stage::await_background();
  INFO(source << Stage::said());
  CHECK_THAT(difference, Catch::Equals(""));
  return as_variants;
}

/// A work-item touches only its own 8 elements of `a` and `b`, so they may be one buffer.
std::string generate_filter(std::mt19937& random, bool is_exact) {
  const std::vector<std::string> statements = {
      "for (int k = -radius; k <= radius; k++) n += in[clamp(x * step + k, 0, 4095)] * (k + pair.x);",
      "for (int k = 0; k < step; k++) a[own + k] += b[own + (k + radius) % 8] + n;",
      "a[own] = n; b[own] += 3; n ^= a[own];",
      "n += n / step + n % (radius + 1) + (n >> pair.y) + id / get_global_size(0);",
      "if (mode.kind == 1) n = n * 3 + 1; else if (mode.kind == 2) n -= in[x / step];",
      "n += get_local_id(0) * 7 % get_local_size(0) + get_group_id(1);",
      "tile[me] = n; barrier(CLK_LOCAL_MEM_FENCE); n += tile[(me + radius) % size]; barrier(CLK_LOCAL_MEM_FENCE);",
      "for (int k = 0; k <= radius; k++) f = f * 0.37f + k * 0.1f * step + gain * mode.bias;",
      "f += mad(gain, 0.3f + radius, 0.7f) + in[x] * (gain * gain + 0.1f);",
      "f += dot(read_imagef(picture, sampler, (float2)(x * 0.71f, y + radius * 0.33f)), (float4)(1, 3, 7, gain));",
      "for (int k = 0; k < step; k++) f += read_imagef(picture, nearest, (int2)(x + k - radius, y)).y * gain;",
      // A GPU only approximates these.
      "f += f / step + 1 / (gain + radius) + sqrt(gain * step);",
      "for (int k = -radius; k <= radius; k++) f += exp(-k * k / (gain + 1)) * in[x] + sin(k * gain) + pow(gain, .3f);",
  };
  std::string body;
  for (int i = 0; i < 6; ++i) body += statements[random() % (statements.size() - (is_exact ? 2 : 0))] + "\n";
  return R"(typedef struct { int kind; float bias; } Mode;
constant sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
kernel void run(global uint* a, global uint* b, global const uchar* in, read_only image2d_t picture, sampler_t sampler,
                write_only image2d_t canvas, int radius, int step, int2 pair, float gain, Mode mode) {
local uint tile[256];
int x = get_global_id(0), y = get_global_id(1), id = y * get_global_size(0) + x, own = id * 8;
#define me (get_local_id(1) * get_local_size(0) + get_local_id(0))
#define size (get_local_size(0) * get_local_size(1))
uint n = id;
float f = 0.1f;
)" + body +
         "a[own + 6] += n; b[own + 7] += as_uint(f); write_imagef(canvas, (int2)(x, y), f - floor(f));\n}\n";
}

/// Each way differs from the first in a few things.
std::pair<Grid, std::vector<Mem>> arrange_filter(const Session& cl, cl_kernel kernel, unsigned seed, unsigned way) {
  std::mt19937 usual(seed), other(seed * 8 + way);
  const auto vary = [&]<class T>(std::initializer_list<T> choices) {
    const T first = pick(usual, choices), second = pick(other, choices);
    return way > 0 && other() % 4 == 0 ? second : first;
  };
  const std::initializer_list<cl_image_format> formats = {{CL_R, CL_UNORM_INT8},    {CL_RGBA, CL_UNORM_INT8},
                                                          {CL_BGRA, CL_UNORM_INT8}, {CL_RG, CL_UNORM_INT16},
                                                          {CL_RGBA, CL_HALF_FLOAT}, {CL_R, CL_FLOAT}};
  const size_t width = vary({size_t{48}, size_t{96}}), height = 4;
  std::vector<uint8_t> noise(width * height * 32);
  for (size_t i = 0; i < noise.size(); ++i)
    noise[i] = (i * i * 2654435761U >> 13) & (i % 2 ? 0x3b : 0xff);  // Floats are small.
  const Mem a = cl.buffer(noise), b = vary({false, false, true}) ? a : cl.buffer(noise), in = cl.buffer(noise);
  const cl_image_format format = vary(formats),
                        canvas_format = vary({0, 0, 1}) ? vary(formats) : (vary(formats), format);
  const Mem picture = cl.image(format, 80, 4, noise.data()), canvas = cl.image(canvas_format, width, height);
  const auto sampler = make(clCreateSampler, cl.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE,
                            vary({CL_FILTER_LINEAR, CL_FILTER_LINEAR, CL_FILTER_NEAREST}));
  const int radius = vary({0, 1, 2, 5}), step = vary({1, 2, 3, 6});
  const cl_int2 pair{{vary({-3, 9}), vary({0, 5})}};
  const float gain = vary({1.0F, 0.77F, 2.3F});
  const std::array mode{vary({0, 1, 2}), std::bit_cast<int>(vary({0.0F, 0.41F}))};
  Session::set_args(kernel, a, b, in, picture, sampler, canvas, radius, step, pair, gain, mode);
  const size_t across = vary({size_t{8}, size_t{16}, size_t{48}, size_t{20}});
  return {{{width, height}, {across, vary({size_t{1}, size_t{4}})}}, {a, b, in, picture, canvas}};
}

}  // namespace

TEST_CASE_METHOD(Stage, "filters give the same bits as variants, whatever changes between launches", "[same-bits]") {
  const unsigned first = seed_setting("GENERATOR_FIRST", 0), count = seed_setting("GENERATOR_COUNT", 8);
  for (unsigned seed = first; seed < first + count; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const bool on_gpu = seed % 4 == 3;
    const auto arrange = [&](const Session& cl, cl_kernel kernel, unsigned way) {
      return arrange_filter(cl, kernel, seed, way);
    };
    CHECK(compare_ways(on_gpu ? devices().back() : devices().front(), generate_filter(random, on_gpu), seed, arrange) >
          0);
  }
}

TEST_CASE_METHOD(Stage, "large generated kernels give the same bits as variants", "[same-bits]") {
  const unsigned first = seed_setting("GENERATOR_FIRST", 0), count = seed_setting("GENERATOR_COUNT", 8) / 2;
  for (unsigned seed = first; seed < first + count; ++seed) {
    CAPTURE(seed);
    const Workload workload = generate_kernel(seed);
    const auto arrange = [&](const Session& cl, cl_kernel kernel, unsigned way) {
      const Workload::Prepared prepared = workload.bind(cl, kernel);
      Grid grid = workload.grid();
      if (way == 1) check(Session::set_arg(kernel, 7, 1U));
      if (way == 2 && !grid.group.empty()) grid.group[1] = 1;
      std::vector<Mem> memories = prepared.outputs;
      memories.insert(memories.end(), prepared.inputs.begin(), prepared.inputs.end());
      return std::pair(grid, memories);
    };
    CHECK(compare_ways(devices().front(), workload.source(), seed, arrange) > 0);
  }
}

}  // namespace cruller::test
