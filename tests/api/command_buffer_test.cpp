#include "api/devices.h"
#include "support/command_buffers.h"

namespace cruller::test {
namespace {

TEST_CASE("a command buffer replays what was recorded, and keeps it alive") {
  ON_EACH_DEVICE();
  const auto buffer = command_buffer(cl);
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

TEST_CASE("each replay runs its launches in order, with the arguments of its own time") {
  ON_EACH_DEVICE();
  const auto buffer = command_buffer(cl, CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
  const Kernel step = cl.kernel(R"(kernel void run(global uint* p, uint n, read_only image2d_t image, local uint* all) {
    const int i = get_local_id(0);
    all[i] = p[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    p[i] = all[7 - i] * 3 + n + read_imageui(image, (int2)(i, 0)).x;
  })");
  const std::vector<uint32_t> pixels = noise<uint32_t>(8);
  const Mem values = cl.buffer(32), image = cl.image({CL_R, CL_UNSIGNED_INT32}, 8, 1, pixels.data());
  std::vector<uint32_t> amounts = noise<uint32_t>(6, 2), expected(8);
  std::vector<cl_mutable_command_khr> launches;
  for (const uint32_t amount : amounts) {
    Session::set_args(step, values, amount, image, Local{32});
    launches.push_back(record_launch(buffer, step, 8, 8));
  }
  check(clFinalizeCommandBufferKHR(buffer));
  for (uint32_t frame = 0; frame < 12; ++frame) {
    check(replay(buffer));
    for (const uint32_t amount : amounts) {
      std::ranges::reverse(expected);
      for (size_t i = 0; i < 8; ++i) expected[i] = expected[i] * 3 + amount + pixels[i];
    }
    const cl_mutable_dispatch_arg_khr argument{1, sizeof frame, &(amounts[frame % 6] = frame)};
    cl_mutable_dispatch_config_khr update{};
    update.type = CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR;
    update.command = launches[frame % 6];
    update.num_args = 1;
    update.arg_list = &argument;
    const cl_mutable_base_config_khr config{CL_STRUCTURE_TYPE_MUTABLE_BASE_CONFIG_KHR, nullptr, 1, &update};
    check(clUpdateMutableCommandsKHR(buffer, &config));
  }
  CHECK(cl.read<uint32_t>(values) == expected);
}

}  // namespace
}  // namespace cruller::test
