#include <malloc.h>

#include <filesystem>
#include <fstream>

#include "api/devices.h"

namespace cruller::test {
namespace {

size_t entries_of(const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); }

size_t mapping_count() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

/// Runs `work` for a while to let pools and tables reach their size, and then `rounds` times.
void check_flat(int rounds, const std::function<void(int)>& work) {
  for (int round = 0; round < rounds / 10; ++round) work(round);
  const size_t heap = mallinfo2().uordblks;
  const size_t mappings = mapping_count();
  const size_t threads = entries_of("/proc/self/task");
  const size_t descriptors = entries_of("/proc/self/fd");
  for (int round = 0; round < rounds; ++round) work(round);
  // The margins are for a background thread that starts late, and are far below one object a round.
  CHECK(mallinfo2().uordblks <= heap + 100'000);
  CHECK(mapping_count() <= mappings + 50);
  CHECK(entries_of("/proc/self/task") <= threads + 7);
  CHECK(entries_of("/proc/self/fd") == descriptors);
}

TEST_CASE("a million launches with events leave memory, threads and descriptors flat", "[soak][no-sanitizer]") {
  const Session cl(api_devices().front(), CL_QUEUE_PROFILING_ENABLE);
  const Kernel add = cl.kernel(add_source);
  const Mem buffer = cl.buffer(4);
  Session::set_args(add, buffer, 1);
  check_flat(1'000'000, [&, one = size_t{1}](int round) {
    cl_event event = nullptr;
    check(clEnqueueNDRangeKernel(cl.queue, add, 1, nullptr, &one, nullptr, 0, nullptr, &event));
    if (round % 50 == 49) check(clWaitForEvents(1, &event));
    check(clReleaseEvent(event));
  });
  CHECK(cl.read<int>(buffer)[0] == 1'100'000);
}

TEST_CASE("ten thousand contexts leave memory, threads and descriptors flat", "[soak][no-sanitizer]") {
  check_flat(10'000, [](int round) {
    const Session cl(api_devices().at(round % 20 == 0 ? round / 20 % api_devices().size() : 0));
    const Mem buffer = cl.buffer(200'000);
    const Event event = make(clCreateUserEvent, cl.context);
    round % 5 == 0 ? cl.run(cl.kernel(add_source), {{4}}, buffer, 1) : void(cl.read<char>(buffer));
  });
}

TEST_CASE("buffers of ever new sizes leave the mappings flat", "[soak][no-sanitizer]") {
  const Session cl(api_devices().front());
  check_flat(2'000, [&](int round) { cl.buffer((size_t{1} << 20) + size_t{4096} * round); });
}

}  // namespace
}  // namespace cruller::test
