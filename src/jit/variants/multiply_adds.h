#pragma once

#include "jit/manager/job.h"

namespace cruller::jit {

/// Makes each `llvm.fmuladd` what the device would make of it: an `llvm.fma`, or two operations. LLVM rounds one whose
/// operands it knows as it likes, so a result would depend on what a variant had fixed.
void settle_multiply_adds(Job& job);

}  // namespace cruller::jit
