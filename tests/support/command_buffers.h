#pragma once

#include "support/opencl.h"

namespace cruller::test {

inline Owned<cl_command_buffer_khr> command_buffer(const Session& cl, cl_command_buffer_flags_khr flags = 0) {
  const cl_properties properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0};
  cl_command_queue queue = cl.queue;
  return {clCreateCommandBufferKHR(1, &queue, properties, nullptr), clReleaseCommandBufferKHR};
}

/// With a group of 0, the device chooses.
inline cl_mutable_command_khr record_launch(cl_command_buffer_khr buffer, cl_kernel kernel, size_t size,
                                            size_t group = 0) {
  cl_mutable_command_khr command = nullptr;
  check(clCommandNDRangeKernelKHR(buffer, nullptr, nullptr, kernel, 1, nullptr, &size, group ? &group : nullptr, 0,
                                  nullptr, nullptr, &command));
  return command;
}

inline cl_int replay(cl_command_buffer_khr buffer, cl_event after = nullptr) {
  return clEnqueueCommandBufferKHR(0, nullptr, buffer, after ? 1 : 0, after ? &after : nullptr, nullptr);
}

}  // namespace cruller::test
