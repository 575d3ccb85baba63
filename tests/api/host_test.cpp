// What keeps a host's own threads free: builds in the background and sub-devices. And its own memory, as shared memory.
#include <cruller/cruller.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <nlohmann/json.hpp>

#include "api/devices.h"
#include "support/folders.h"

namespace cruller::test {
namespace {

TEST_CASE("builds with a callback return at once, and run side by side") {
  const Session cl(api_devices().front());
  // Each callback waits until both calls have returned, which neither could if it made the callback itself.
  struct Meeting {
    std::shared_future<void> returned;
    std::promise<cl_build_status> status{};
  };
  std::promise<void> returned;
  const std::shared_future<void> both = returned.get_future();
  Meeting meetings[] = {{both}, {both}};
  const auto notify = [](cl_program program, void* data) {
    auto& meeting = *static_cast<Meeting*>(data);
    const bool met = meeting.returned.wait_for(std::chrono::seconds(30)) == std::future_status::ready;
    const auto status =
        ask<cl_build_status>(clGetProgramBuildInfo, program, devices().front(), CL_PROGRAM_BUILD_STATUS);
    std::promise(std::move(meeting.status)).set_value(met ? status : CL_BUILD_NONE);
  };
  std::future<cl_build_status> statuses[] = {meetings[0].status.get_future(), meetings[1].status.get_future()};
  const char* sources[] = {add_source, "kernel void run() { mistake; }"};
  const Program good = make(clCreateProgramWithSource, cl.context, 1, &sources[0], nullptr);
  CHECK(clBuildProgram(good, 0, nullptr, "-nonsense", notify, &meetings[0]) == CL_INVALID_BUILD_OPTIONS);
  check(clBuildProgram(good, 0, nullptr, std::string("-D A_STRING_THAT_IS_SOON_GONE").c_str(), notify, &meetings[0]));
  check(clBuildProgram(make(clCreateProgramWithSource, cl.context, 1, &sources[1], nullptr), 0, nullptr, "", notify,
                       &meetings[1]));
  CHECK(code_of(clCreateKernel, good, "run") == CL_SUCCESS);
  returned.set_value();
  CHECK(statuses[0].get() == CL_BUILD_SUCCESS);
  CHECK(statuses[1].get() == CL_BUILD_ERROR);
}

TEST_CASE("a sub-device runs its parent's kernels on no more threads than it has units") {
  Session cl(api_devices().front());
  const auto units = ask<cl_uint>(clGetDeviceInfo, cl.device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES);
  const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  const cl_device_partition_property too_many[] = {CL_DEVICE_PARTITION_BY_COUNTS, units, 1, 0, 0};
  cl_device_id part = nullptr;
  if (units == 0) {
    CHECK(clCreateSubDevices(cl.device, one, 1, &part, nullptr) == CL_INVALID_VALUE);
    return;
  }
  CHECK(clCreateSubDevices(cl.device, too_many, 1, &part, nullptr) == CL_INVALID_DEVICE_PARTITION_COUNT);
  check(clCreateSubDevices(cl.device, one, 1, &part, nullptr));
  CHECK(ask<cl_device_id>(clGetDeviceInfo, part, CL_DEVICE_PARENT_DEVICE) == cl.device);
  const Kernel add = cl.kernel(add_source);
  cl.queue = make(clCreateCommandQueue, cl.context, part, 0);
  check(clReleaseDevice(part));

  constexpr size_t count = 1 << 22;
  const Mem values = cl.buffer(count * sizeof(int));
  Session::set_args(add, values, 3);
  cl_event raw = nullptr;
  check(cl.enqueue(add, {{count}}, &raw));
  const Event launch = own(raw);
  CHECK((cl.read<int>(values) == std::vector(count, 3)));
  cruller_counters counters{};
  check(cruller_get_counters(launch, &counters, sizeof counters));
  CHECK(counters.threads == 1);
}

TEST_CASE("the CPU alone takes any pointer, and shared memory with no map") {
  ON_EACH_DEVICE();
  const bool is_cpu = ask<cl_device_type>(clGetDeviceInfo, cl.device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
  const Kernel add = cl.kernel(add_source);
  std::vector<int> own_memory(100, 5);
  auto* fine = static_cast<int*>(clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 400, 0));
  CHECK((fine != nullptr) == is_cpu);
  REQUIRE((clSetKernelArgSVMPointer(add, 0, own_memory.data()) == CL_SUCCESS) == is_cpu);
  if (!is_cpu) return;
  check(Session::set_arg(add, 1, 2));
  for (int* memory : {own_memory.data(), fine}) {
    memory[99] = 5;
    check(clSetKernelArgSVMPointer(add, 0, memory));
    check(cl.enqueue(add, {{100}}));
    check(clFinish(cl.queue));
    CHECK(memory[99] == 7);
  }
  clSVMFree(cl.context, fine);
}

TEST_CASE("the trace of a crash names the kernel", "[no-emulator][no-sanitizer]") {
  const Session cl(api_devices().front());
  const Kernel add = cl.kernel(add_source);
  const Kernel stray = cl.kernel("kernel void stray(global int* p) { *p = 1; }", "stray");
  const TempDir folder;
  const std::string path = folder.path() / "trace.json";
  const pid_t child = fork();
  if (child == 0) {
    signal(SIGSEGV, [](int) { _exit(7); });
    cruller_set("CRULLER_TRACE", path.c_str());
    cl.run(add, {{1}}, cl.buffer(4), 1);
    cl.run(stray, {{1}}, cl_mem{});
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WEXITSTATUS(status) == 7);
  std::string launches;
  for (const nlohmann::json& event : nlohmann::json::parse(read_file(path))) {
    if (event.value("cat", "") == "launch") launches += event.value("ph", "") + event.value("name", "");
  }
  CHECK(launches == "XrunBstray");
}

}  // namespace
}  // namespace cruller::test
