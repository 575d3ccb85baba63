#pragma once

#include <string_view>

namespace llvm {
class Function;
class Instruction;
class Module;
}  // namespace llvm

namespace cruller::jit {

/// Whether this is one of the primitives of kernels/ptx, or `barrier`.
bool is_ptx_primitive(std::string_view base_name);

/// Replaces their calls with LLVM's intrinsics.
void select_ptx_primitives(llvm::Module& module);
/// Whether it is one of those intrinsics, and needs other threads of the block.
bool involves_neighbours(const llvm::Instruction& instruction);

/// Where LLVM has two ways to write one value, picks one, so that the value is computed once.
void unify_forms(llvm::Function& function);

/// Replaces what LLVM's back end lacks or does slowly with PTX's own instructions.
void select_ptx_instructions(llvm::Function& function);

}  // namespace cruller::jit
