// Images that are plain memory (kernels/images/image.h) are read and written faster by code that knows their format.
#pragma once

#include <llvm/IR/Function.h>

#include "common/cpu_abi.h"

namespace cruller::jit {

using cpu::ImageClass;

/// Adds a copy of an item function for each of `classes`, if it uses images, and leaves the original to serve any.
/// Note::images tells them apart.
void specialise_for_images(llvm::Function& item, llvm::ArrayRef<ImageClass> classes);

}  // namespace cruller::jit
