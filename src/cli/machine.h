// This machine's devices, as a host program would find them.
#pragma once

#include <vector>

#include "common/target.h"

namespace cruller::cli {

/// The targets of the devices that CRULLER_DEVICE offers, in their order.
std::vector<const Target*> native_targets();

}  // namespace cruller::cli
