#pragma once

#include <memory>
#include <string>

#include "common/build_options.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace cruller::jit {

/// Has Khronos's translator, llvm-spirv, turn SPIR-V into a module such as Clang gives. Throws Error if it is not
/// installed, or refuses the bytes.
std::unique_ptr<llvm::Module> read_spirv(const std::string& bytes, const BuildOptions& options,
                                         llvm::LLVMContext& context);

}  // namespace cruller::jit
