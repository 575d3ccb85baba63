#pragma once

#include <memory>

#include "drm/node.h"
#include "runtime/device.h"

namespace cruller::drm {

/// Throws Error, with the reason, if the node is not that of a GPU that Cruller drives.
std::unique_ptr<Device> make_device(std::unique_ptr<Node> node);

}  // namespace cruller::drm
