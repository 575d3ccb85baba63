#pragma once

#include "jit/cpu/isa/isa.h"
#include "jit/manager/job.h"

namespace cruller::jit {

/// Replaces a packet that is still written for one work-item, and is structured, with one that runs its lanes in step.
/// A general one gains a last parameter, the number of work-items that are left in the row.
void vectorise(llvm::Function& region, const Isa& isa, Job& job);

}  // namespace cruller::jit
