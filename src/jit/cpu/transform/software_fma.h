#pragma once

#include "jit/manager/job.h"

namespace cruller::jit {

/// For a processor with no such instruction, computes each fused multiply-add of floats with one rounding. Most have a
/// pixel and a weight as their factors, whose product can be shown to need no rounding. Returns how many were so.
unsigned expand_fused_multiply_adds(llvm::Function& function, Job& job);

}  // namespace cruller::jit
