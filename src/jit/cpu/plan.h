#pragma once

#include "common/cpu_abi.h"
#include "jit/cpu/driver.h"
#include "jit/pipeline/pipeline.h"

namespace cruller::jit {

llvm::SmallVector<ImageClass> image_classes_worth_code(llvm::Function& item);

/// Decides how a kernel's work-items run and makes the functions for it, from its item function, which it consumes.
/// Fills in what that settles of `kernel` and `code`.
KernelPlan plan_kernel(llvm::Function& item, const Target& target, const CodeOptions& options, KernelInfo& kernel,
                       cpu::KernelCode& code, Report& report);

}  // namespace cruller::jit
