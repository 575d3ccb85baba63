#pragma once

#include <bit>
#include <catch2/catch.hpp>
#include <random>

#include "common/error.h"
#include "support/opencl.h"

namespace cruller::test {

/// Runs `test` on each device that has an extension or an OpenCL C feature, or on all if `needs` is empty.
inline void on_devices_with(std::string_view needs, const std::function<void(const Session&)>& test) {
  for (cl_device_id device : devices()) {
    std::string offered = ask<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    for (const cl_name_version& feature :
         ask<std::array<cl_name_version, 64>>(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES)) {
      offered += concat(" ", feature.name);
    }
    INFO(ask<std::string>(clGetDeviceInfo, device, CL_DEVICE_NAME));
    if (offered.find(needs) != std::string::npos) test(Session(device));
  }
}

inline constexpr const char* with_halves = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";

/// Runs the kernel `run(out, inputs...)` on one work-item for each of the first input's elements.
template <class Out, class First, class... Rest>
std::vector<Out> map_on_device(const Session& session, cl_kernel kernel, size_t results_each,
                               const std::vector<First>& first, const std::vector<Rest>&... rest) {
  const Mem out = session.buffer(std::vector<Out>(first.size() * results_each));
  session.run(kernel, {{first.size()}}, out, session.buffer(first), session.buffer(rest)...);
  return session.read<Out>(out);
}

}  // namespace cruller::test
