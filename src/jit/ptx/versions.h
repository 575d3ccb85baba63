#pragma once

#include <llvm/IR/Function.h>

#include "common/ptx_abi.h"
#include "jit/pipeline/pipeline.h"

namespace cruller::jit {

/// Before optimising: makes the copies of an item function for textures and for each class of image.
void copy_for_images(llvm::Function& item);

/// Decides which entries a kernel gets, and builds them from its item function and those copies, which it consumes.
/// `number` is the kernel's place in its program.
ptx::KernelCode build_ptx_versions(llvm::Function& item, const KernelInfo& kernel, size_t number, const Target& target,
                                   const CodeOptions& options);

}  // namespace cruller::jit
