#pragma once

#include <memory>

#include "runtime/device.h"

namespace cruller::cpu {

/// Throws Error, with the reason, if the processor runs no target, or not the one that CRULLER_CPU_TARGET names.
std::unique_ptr<Device> make_device();

}  // namespace cruller::cpu
