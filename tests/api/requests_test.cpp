// What kernels ask of the host: to run blocks, and to report stray accesses. And buffers of 2 GiB and more.
#include <cruller/cruller.h>

#include "api/devices.h"

namespace cruller::test {
namespace {

TEST_CASE("blocks run after the events that they wait for, and those wait for their children") {
  ON_EACH_DEVICE();
  const cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  if (!ask<cl_bitfield>(clGetDeviceInfo, cl.device, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES)) {
    CHECK(code_of(clCreateCommandQueueWithProperties, cl.context, cl.device, properties) ==
          CL_INVALID_QUEUE_PROPERTIES);
    return;
  }
  const auto queue = make(clCreateCommandQueueWithProperties, cl.context, cl.device, properties);
  CHECK(ask<cl_command_queue>(clGetCommandQueueInfo, cl.queue, CL_QUEUE_DEVICE_DEFAULT) == queue.get());
  const Program program = cl.build(R"(
    void count_down(global int* p, int left) {
      p[get_global_id(0)] += left;
      if (left > 1 && get_global_id(0) == 0) enqueue_kernel(get_default_queue(), 0, ndrange_1D(4), ^{ count_down(p, left - 1); });
    }
    kernel void run(global int* p, queue_t queue, int opens) {
      clk_event_t gate = create_user_event(), counted;
      enqueue_kernel(queue, 0, ndrange_1D(4), 1, &gate, &counted, ^{ count_down(p, 3); });
      enqueue_kernel(queue, 0, ndrange_1D(4, 4), 1, &counted, 0, ^(local void* memory) {
        local int* shared = memory;
        shared[get_local_id(0)] = p[get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        p[get_local_id(0)] = 10 * shared[3 - get_local_id(0)];
      }, 16u);
      if (opens) enqueue_kernel(queue, 0, ndrange_1D(1), ^{ set_user_event_status(gate, CL_COMPLETE); });
    })",
                                   "-cl-std=CL2.0");
  CHECK(ask<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES) == "run");
  const Kernel kernel = make(clCreateKernel, program, "run");
  const Mem values = cl.buffer(std::vector{0, 1, 2, 3});
  cl.run(kernel, {{1}}, values, queue, 1);
  CHECK(cl.read<int>(values) == std::vector{90, 80, 70, 60});
  CHECK(Session::set_arg(kernel, 1, cl.queue) == CL_INVALID_DEVICE_QUEUE);
  check(Session::set_arg(kernel, 2, 0));
  check(cl.enqueue(kernel, {{1}}));
  CHECK(clFinish(cl.queue) == CL_OUT_OF_RESOURCES);
}

TEST_CASE("CRULLER_CHECK=bounds names a write one byte past an array") {
  const Session cl(api_devices().front());
  if (ask<cl_device_type>(clGetDeviceInfo, cl.device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU) return;
  cruller_set("CRULLER_CHECK", "bounds");
  const Kernel kernel = cl.kernel(R"(kernel void run(global char* out, local char* given, int4 past) {
    local char shared[20];
    char own[21] = {0};
    const int i = get_global_id(0), last = i == 18;
    given[i + last * past.y] = 1;
    shared[i + 1 + last * past.z] = 2;
    own[i + 2 + last * past.w] = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore2((char2)(given[i] + shared[i + 1], own[i + 2]), 0, out + 2 * i + last * past.x);
  })");
  cruller_set("CRULLER_CHECK", nullptr);
  CHECK(ask<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) == 3);
  const Mem out = cl.buffer(38);
  cl.run(kernel, {{19}, {19}}, out, Local{19}, cl_int4{});
  CHECK(cl.read<char>(out) == std::vector<char>(38, 3));

  const auto [which, report] = GENERATE(table<int, std::string>({
      {0, ":9: work-item (18, 0, 0) writes 2 bytes at offset 37 of argument 'out', which has 38"},
      {1, ":5: work-item (18, 0, 0) writes 1 byte at offset 19 of argument 'given', which has 19"},
      {2, ":6: work-item (18, 0, 0) writes 1 byte at offset 20 of local variable 'shared', which has 20"},
      {3, ":7: work-item (18, 0, 0) writes 1 byte at offset 21 of private variable 'own', which has 21"},
  }));
  cl_int4 past{};
  past.s[which] = 1;
  check(Session::set_arg(kernel, 2, past));
  std::string log;
  cruller_set_log_sink([](const char*, const char* line, void* text) { *static_cast<std::string*>(text) += line; },
                       &log);
  check(cl.enqueue(kernel, {{19}, {19}}));
  CHECK(clFinish(cl.queue) == CL_OUT_OF_RESOURCES);
  cruller_set_log_sink(nullptr, nullptr);
  CHECK_THAT(log, Catch::StartsWith("kernel run, at ") && Catch::EndsWith(report));
}

TEST_CASE("a kernel reads and writes both ends of a 5 GiB buffer") {
  ON_EACH_DEVICE();
  constexpr uint64_t size = uint64_t{5} << 30, count = 64;
  if (ask<cl_ulong>(clGetDeviceInfo, cl.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) < size) return;
  const Mem buffer = cl.buffer(size);
  // Neighbouring work-items go to opposite ends, hold their pointers over a barrier, and wrap a 32-bit index.
  const Kernel kernel = cl.kernel(R"(kernel void run(global uchar* p, ulong size, uint start) {
    const size_t i = get_global_id(0);
    global uchar* mine = p + (i % 2 ? size - 1 - i / 2 : i / 2);
    const uchar before = *mine;
    barrier(CLK_GLOBAL_MEM_FENCE);
    *mine = before + 1 + i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    p[start + (uint)i] += 100;
  })");
  const std::vector<uint8_t> sevens(count / 2, 7);
  for (const uint64_t offset : {uint64_t{0}, size - count / 2})
    check(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, offset, sevens.size(), sevens.data(), 0, nullptr, nullptr));
  cl.run(kernel, {{count}, {count}}, buffer, size, uint32_t(-5));
  const auto byte_at = [&](uint64_t offset) {
    uint8_t byte = 0;
    check(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, offset, 1, &byte, 0, nullptr, nullptr));
    return int{byte};
  };
  for (int i = 0; i < int{count} / 2; ++i) {
    REQUIRE(byte_at(i) == 108 + 2 * i);
    REQUIRE(byte_at(size - 1 - i) == 9 + 2 * i);
  }
  CHECK(byte_at(UINT32_MAX) == 100);
  CHECK(byte_at(uint64_t{1} << 32) == 0);
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  CHECK(code_of(clCreateImage2D, cl.context, 0, &format, 16384, 16384, 0, nullptr) == CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

}  // namespace
}  // namespace cruller::test
