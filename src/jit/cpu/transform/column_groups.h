#pragma once

#include "jit/manager/job.h"

namespace cruller::jit {

/// Packets run along x, so a group that is one column would use one lane of each. This exchanges x and y in all the
/// parameters of such a kernel, and sets Note::turned, for which its entry exchanges them too. Returns whether it did.
unsigned turn_column_group(llvm::Function& item, Job& job);

}  // namespace cruller::jit
