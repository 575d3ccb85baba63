#pragma once

#include "jit/manager/job.h"

namespace cruller::jit {

/// Writes a variant's facts (common/facts.h) into a kernel in which everything is inlined, as plain IR: constants for
/// arguments, global sizes and image formats, and `noalias` and `align` on buffers.
void apply_facts(llvm::Function& kernel, const KernelInfo& info, const Job& job);

}  // namespace cruller::jit
