#pragma once

#include <memory>
#include <vector>

#include "runtime/device.h"

namespace cruller::cuda {

/// Whether NVIDIA's module is in the kernel. It is one system call.
bool has_kernel_driver();

/// One for each of NVIDIA's cards. Throws Error if there is none that will do.
std::vector<std::unique_ptr<Device>> make_devices();

}  // namespace cruller::cuda
