#pragma once

#include "jit/manager/job.h"

namespace cruller::jit {

/// If local memory holds only vectors of four words, and the kernel takes them apart or puts them together, this keeps
/// each of the four in a plane of its own. A packet then needs no shuffle, and a plane that leads to no result is not
/// computed, as when a tile of `float4` holds an image of one channel. Returns whether it did.
unsigned split_local_planes(llvm::Function& item, Job& job);

}  // namespace cruller::jit
