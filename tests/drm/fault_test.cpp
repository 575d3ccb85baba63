// Faults of the kernel and the GPU, injected into the simulator under the public API.
#include <unistd.h>

#include <atomic>
#include <catch2/catch.hpp>
#include <cerrno>
#include <cstdlib>
#include <numeric>

#include "drm/simulated/simulated_node.h"
#include "support/opencl.h"

namespace cruller::test {
namespace {

const std::vector<std::string> fault_chips = {"skl", "chv", "hsw", "byt"};

cl_device_id device_of(const std::string& chip) {
  setenv("CRULLER_DEVICE", "sim:skl,sim:chv,sim:hsw,sim:byt", 1);
  return devices().at(std::ranges::find(fault_chips, chip) - fault_chips.begin());
}

/// Goes through every kind of object: code, constants, scratch memory, shared pages, a copy, and a tiled image.
std::vector<int> use_the_gpu(cl_device_id device) {
  const Session cl(device);
  const Kernel kernel = cl.kernel(R"(constant int steps[] = {1, 2, 3, 4};
    kernel void run(global int* copied, global int* shared, read_only image2d_t image) {
      int i = get_global_id(0), table[40];
      for (int k = 0; k < 40; ++k) table[(k + copied[i]) % 40] = k;
      shared[i] += table[copied[i] % 40] + steps[i % 4] + read_imagei(image, (int2)(i, 0)).x;
    })");
  std::vector<int> host(17);
  std::iota(host.begin(), host.end(), 0);
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const Mem copied = make(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 4 * host.size(), host.data());
  const Mem image =
      make(clCreateImage2D, cl.context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, &format, 17, 1, 0, host.data());
  const Mem shared = cl.buffer(4 * host.size());
  Session::set_args(kernel, copied, shared, image);
  // All three are enqueued before any runs, so that they make one batch, and the order of ioctls is always the same.
  const Event gate = make(clCreateUserEvent, cl.context);
  cl_event opening = gate;
  check(clEnqueueBarrierWithWaitList(cl.queue, 1, &opening, nullptr));
  for (int i = 0; i < 3; ++i) check(cl.enqueue(kernel, {{17}}));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  cl.read<int>(copied);
  return cl.read<int>(shared);
}

std::vector<int> expected_use() {
  std::vector<int> expected(17);
  for (int i = 0; i < 17; ++i) expected[i] = 3 * (i % 4 + 1 + i);
  return expected;
}

/// A background thread may be the last to let go of a queue.
size_t settled_handles(const sim::Simulator& simulator) {
  for (int tries = 0; tries < 10'000 && simulator.open_handles() > 0; ++tries) usleep(1000);
  return simulator.open_handles();
}

TEST_CASE("whichever ioctl fails, the host gets an error or the right result, and nothing leaks") {
  const std::string chip = GENERATE(from_range(fault_chips));
  const int fault = GENERATE(ENOMEM, EIO, EINTR, EAGAIN, sim::inject_hang);
  cl_device_id device = device_of(chip);
  sim::Simulator& simulator = *drm::find_simulator(chip);
  size_t errors = 0;
  for (int victim = 0;; ++victim) {
    CAPTURE(chip, fault, victim);
    const auto calls = std::make_shared<std::atomic<int>>(0);
    simulator.set_injector([=](unsigned long) { return (*calls)++ == victim ? fault : 0; });
    std::vector<int> result = expected_use();
    try {
      result = use_the_gpu(device);
    } catch (const std::runtime_error&) {
      ++errors;
    }
    REQUIRE(result == expected_use());
    REQUIRE(settled_handles(simulator) == 0);
    if (*calls <= victim) break;
  }
  simulator.set_injector({});
  CHECK((errors == 0) == (fault == EINTR || fault == EAGAIN));
}

TEST_CASE("a hang fails its events and those behind it, and then the queue works again") {
  const Session cl(device_of("skl"));
  const Kernel kernel = cl.kernel("kernel void run(global int* p) { *p += 1; }");
  const Mem buffer = cl.buffer(4);
  sim::Simulator& simulator = *drm::find_simulator("skl");
  simulator.set_injector([](unsigned long) { return sim::inject_hang; });
  Session::set_args(kernel, buffer);
  cl_event raw = nullptr;
  check(cl.enqueue(kernel, {{1}}, &raw));
  const Event hung = own(raw);
  int value = -1;
  CHECK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr) == CL_OUT_OF_RESOURCES);
  CHECK(ask<cl_int>(clGetEventInfo, hung, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_OUT_OF_RESOURCES);
  simulator.set_injector({});
  cl.run(kernel, {{1}}, buffer);
  CHECK(cl.read<int>(buffer)[0] == 1);
}

TEST_CASE("launches that wait together go in one batch, and each sees what the last one wrote") {
  const std::string chip = GENERATE(from_range(fault_chips));
  cl_device_id device = device_of(chip);
  const sim::Counters before = drm::find_simulator(chip)->counters();
  CHECK(use_the_gpu(device) == expected_use());
  const sim::Counters after = drm::find_simulator(chip)->counters();
  CHECK(after.walkers - before.walkers == 3);
  CHECK(after.batches - before.batches == 1);
}

}  // namespace
}  // namespace cruller::test
