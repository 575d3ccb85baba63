#pragma once

#include <vector>

#include "common/program_binary.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace cruller::jit {

/// Reads each kernel's name, attributes and arguments from Clang's metadata, and lays out its argument block.
std::vector<KernelInfo> describe_kernels(const llvm::Module& module);

}  // namespace cruller::jit
