#pragma once

#include "common/cpu_abi.h"
#include "jit/cpu/driver.h"
#include "jit/pipeline/pipeline.h"

namespace cruller::jit {

/// Adds a copy of an item function for each class of images that is worth its own code, before it is optimised.
void specialise_for_images(llvm::Function& item);

/// Decides how a kernel's work-items run and makes the functions for it, from its item function, which it consumes.
/// Fills in what that settles of `kernel` and `code`.
KernelPlan plan_kernel(llvm::Function& item, const Target& target, const CodeOptions& options, KernelInfo& kernel,
                       cpu::KernelCode& code, Report& report);

}  // namespace cruller::jit
