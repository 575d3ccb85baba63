#pragma once

#include "common/seed.h"
#include "common/target.h"

namespace llvm {
class Module;
}

namespace cruller::jit {

/// What each kernel's variants may take as fixed, given the program as the front end leaves it. A kernel is left out if
/// nothing matters to it, or if a variant could give other results than the general binary does.
std::vector<KernelSeed> choose_watches(const llvm::Module& module, const Target& target);

}  // namespace cruller::jit
