// A new buffer must read as zeros, but clearing what a kernel is about to fill takes as long as a simple kernel does.
#pragma once

#include "jit/manager/job.h"

namespace cruller::jit {

/// Gives a variant its footprint kernel, which common/cpu_abi.h describes, if it has a buffer that it only writes, and
/// if where it writes follows from nothing but its ids and its scalar arguments.
void add_footprint_kernel(Job& job);

}  // namespace cruller::jit
