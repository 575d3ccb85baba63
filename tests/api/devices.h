#pragma once

#include <catch2/catch.hpp>
#include <cstdlib>
#include <numeric>
#include <random>

#include "support/opencl.h"

namespace cruller::test {

/// The CPU, a GPU whose objects are pinned and one whose objects move, unless CRULLER_DEVICE names others.
inline std::vector<cl_device_id> api_devices() {
  setenv("CRULLER_DEVICE", "cpu,sim:skl,sim:ivb", 0);
  return devices();
}

inline std::string name_of(cl_device_id device) { return ask<std::string>(clGetDeviceInfo, device, CL_DEVICE_NAME); }

template <class T>
std::vector<T> noise(size_t count, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random());
  return values;
}

inline cl_int status_of(cl_event event) {
  return ask<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

inline constexpr const char* add_source = "kernel void run(global int* p, int n) { p[get_global_id(0)] += n; }";

}  // namespace cruller::test

/// Runs the rest of the test once for each device, with a Session named `cl`.
#define ON_EACH_DEVICE(...)                                                         \
  const Session cl(GENERATE(from_range(api_devices())) __VA_OPT__(, ) __VA_ARGS__); \
  INFO(name_of(cl.device))
