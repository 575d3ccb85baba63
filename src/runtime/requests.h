#pragma once

#include "runtime/device.h"

namespace cruller {

/// Serves what a launch that has ended left in `stream.requests` (common/kernel_requests.h). It runs the blocks that
/// were enqueued, and theirs, and returns when all are complete. Throws ClError for a stray access, and for a block
/// that cannot run.
void serve_requests(Device& device, Stream& stream, const Launch& parent);

}  // namespace cruller
