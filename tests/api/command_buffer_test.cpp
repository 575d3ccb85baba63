#include "api/devices.h"

namespace cruller::test {
namespace {

Owned<cl_command_buffer_khr> command_buffer(const Session& cl, cl_command_buffer_flags_khr flags) {
  const cl_properties properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0};
  cl_command_queue queue = cl.queue;
  return {clCreateCommandBufferKHR(1, &queue, properties, nullptr), clReleaseCommandBufferKHR};
}

cl_mutable_command_khr record_launch(cl_command_buffer_khr buffer, cl_kernel kernel, size_t size) {
  cl_mutable_command_khr command = nullptr;
  check(clCommandNDRangeKernelKHR(buffer, nullptr, nullptr, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr,
                                  &command));
  return command;
}

cl_int replay(cl_command_buffer_khr buffer, cl_event after = nullptr) {
  return clEnqueueCommandBufferKHR(0, nullptr, buffer, after ? 1 : 0, after ? &after : nullptr, nullptr);
}

TEST_CASE("a command buffer replays what was recorded, and keeps it alive") {
  ON_EACH_DEVICE();
  const auto buffer = command_buffer(cl, 0);
  const Mem out = cl.buffer(32);
  {
    const Kernel add = cl.kernel(add_source);
    const Mem scratch = cl.buffer(32);
    const int one = 1;
    check(clCommandFillBufferKHR(buffer, nullptr, scratch, &one, 4, 0, 32, 0, nullptr, nullptr, nullptr));
    for (const int amount : {10, 100}) {
      Session::set_args(add, scratch, amount);
      record_launch(buffer, add, 8);
    }
    check(clCommandCopyBufferKHR(buffer, nullptr, scratch, out, 0, 0, 32, 0, nullptr, nullptr, nullptr));
    const cl_sync_point_khr later = 9;
    CHECK(clCommandBarrierWithWaitListKHR(buffer, nullptr, 1, &later, nullptr, nullptr) ==
          CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
  }
  CHECK(replay(buffer) == CL_INVALID_OPERATION);
  check(clFinalizeCommandBufferKHR(buffer));
  const Event gate = make(clCreateUserEvent, cl.context);
  check(replay(buffer, gate));
  CHECK(replay(buffer) == CL_INVALID_OPERATION);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(cl.read<int>(out) == std::vector(8, 111));
  check(replay(buffer));
  CHECK(cl.read<int>(out) == std::vector(8, 111));
}

TEST_CASE("an update changes later replays only, and all of it or none") {
  ON_EACH_DEVICE();
  const auto buffer = command_buffer(cl, CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
  const Kernel add = cl.kernel(add_source);
  const Mem values = cl.buffer(16);
  Session::set_args(add, values, 1);
  const int amount = 10;
  const size_t two = 2;
  const cl_mutable_dispatch_arg_khr good{1, sizeof amount, &amount}, bad{1, 1, &amount};
  cl_mutable_dispatch_config_khr updates[2]{};
  updates[0].type = CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR;
  updates[0].command = record_launch(buffer, add, 4);
  updates[0].num_args = 1;
  updates[0].arg_list = &good;
  updates[0].global_work_size = &two;
  updates[1] = updates[0];
  updates[1].arg_list = &bad;
  const auto update = [&](cl_uint count) {
    const cl_mutable_base_config_khr config{CL_STRUCTURE_TYPE_MUTABLE_BASE_CONFIG_KHR, nullptr, count, updates};
    return clUpdateMutableCommandsKHR(buffer, &config);
  };
  check(clFinalizeCommandBufferKHR(buffer));
  CHECK(update(2) == CL_INVALID_ARG_SIZE);
  const Event gate = make(clCreateUserEvent, cl.context);
  check(replay(buffer, gate));
  check(update(1));
  check(replay(buffer));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(cl.read<int>(values) == std::vector{11, 11, 1, 1});
}

}  // namespace
}  // namespace cruller::test
