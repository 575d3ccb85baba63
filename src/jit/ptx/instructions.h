#pragma once

#include <string_view>

namespace llvm {
class Function;
}

namespace cruller::jit {

/// Whether this is one of the primitives of kernels/ptx, or `barrier`.
bool is_ptx_primitive(std::string_view base_name);

/// Replaces those, and what LLVM's back end lacks or does slowly, with PTX's own instructions.
void select_ptx_instructions(llvm::Function& function);

}  // namespace cruller::jit
