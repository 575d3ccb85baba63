#pragma once

#include <vector>

#include "runtime/device.h"

namespace cruller::api {

inline std::vector<cl_name_version> built_in_kernels(const Device&) { return {}; }

}  // namespace cruller::api
