// How the CPU device's costs grow with threads and with pixels, on kernels that are bound by arithmetic.
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#include "common/error.h"
#include "measure.h"

namespace cruller::bench {
namespace {

using namespace test;

constexpr const char* kernels = R"(
#define AT (get_global_id(1) * get_global_size(0) + get_global_id(0))
#define PLACE ((float2)(get_global_id(0), get_global_id(1)) / (float2)(get_global_size(0), get_global_size(1)))

kernel void waves(global float* out) {
  float sum = 0;
  for (int i = 1; i <= 16; ++i) sum += sin(i * PLACE.x + cos(i * PLACE.y)) * exp(-0.1f * i);
  out[AT] = sum;
}

// Its work is uneven, both within a packet and across the picture.
kernel void julia_set(global float* out) {
  float2 z = 3 * PLACE - 1.5f;
  int turns = 0;
  for (; turns < 400 && dot(z, z) < 4; ++turns) z = (float2)(z.x * z.x - z.y * z.y - 0.8f, 2 * z.x * z.y + 0.156f);
  out[AT] = turns;
}

kernel void noise(global float* out) {
  uint state = AT;
  for (int i = 0; i < 100; ++i) state = rotate(state * 0x9e3779b1, 13u) ^ state >> 7;
  out[AT] = state;
})";

constexpr size_t width = 1280, few_rows = 360, many_rows = 10 * few_rows;

rusage usage_so_far() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage;
}

struct Costs {
  double seconds;
  double kib_beyond_buffer;  ///< The most that was ever resident.
};

Costs costs_of(const Driver& driver, const char* kernel_name, unsigned threads, size_t rows) {
  const Measurement result = driver.run([&] {
    setenv("CRULLER_DEVICE", "cpu", 1);
    setenv("CRULLER_THREADS", std::to_string(threads).c_str(), 1);
    const Session cl;
    const Kernel kernel = cl.kernel(kernels, kernel_name);
    const size_t size = width * rows * sizeof(float);
    const Mem out = cl.buffer(size);
    Session::set_args(kernel, out);
    const double seconds = best_seconds(cl, [&] { check(cl.enqueue(kernel, {{width, rows}})); });
    const std::string kib = std::to_string(usage_so_far().ru_maxrss - static_cast<long>(size / 1024));
    return Measurement{{}, seconds, {{kib.begin(), kib.end()}}};
  });
  if (!result.failure.empty()) throw Error(kernel_name, " failed: ", result.failure);
  return {result.seconds, std::stod(std::string(result.outputs[0].begin(), result.outputs[0].end()))};
}

/// The processor time of all threads in a second with no launch.
Measurement time_idleness() {
  const Session cl;
  cl.run(cl.kernel(kernels, "noise"), {{width, few_rows}}, cl.buffer(width * few_rows * sizeof(float)));
  // Linux counts a running thread's time only at a tick, so the launch's own time may come in late.
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(std::chrono::seconds(1));
  return {{}, static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC, {}};
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 1 || arguments[0].starts_with('-'))
    throw Error("name one driver\nusage: cruller-bench-scaling cruller=FILE.icd");
  const Driver driver(arguments[0]);
  std::puts("| kernel | speed of two threads over one | time for ten times the pixels | more memory for them, KiB |");
  std::puts("| --- | ---: | ---: | ---: |");
  for (const char* name : {"waves", "julia_set", "noise"}) {
    const Costs alone = costs_of(driver, name, 1, few_rows);
    const Costs small = costs_of(driver, name, 2, few_rows);
    const Costs large = costs_of(driver, name, 2, many_rows);
    std::printf("| %s | %.2fx | %.1fx | %.0f |\n", name, alone.seconds / small.seconds, large.seconds / small.seconds,
                large.kib_beyond_buffer - small.kib_beyond_buffer);
  }
  const Measurement idle = driver.run(time_idleness);
  if (!idle.failure.empty()) throw Error(idle.failure);
  std::printf("\nAn idle context uses %.3f ms of processor time in a second.\n", idle.seconds * 1e3);
  return 0;
}

}  // namespace
}  // namespace cruller::bench

int main(int argc, char** argv) { return cruller::bench::run_benchmark(argc, argv, cruller::bench::run); }
