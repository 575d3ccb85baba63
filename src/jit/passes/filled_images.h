#pragma once

#include <llvm/IR/Argument.h>

#include "common/image_facts.h"
#include "common/program_binary.h"

namespace cruller::jit {

/// Proves, where it can, that a kernel writes all of an image, whose earlier pixels then need not be fetched from GL.
/// It reads the kernel as the front end left it, and does not look into the functions that it calls.
ImageFacts image_facts(const llvm::Argument& image, const KernelArg& described);

}  // namespace cruller::jit
