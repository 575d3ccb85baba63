#pragma once

#include <llvm/IR/Function.h>

namespace cruller::jit {

/// The pointer that stands for one of Clang's opaque types, such as an image, or null for any other type.
llvm::Type* pointer_for_opaque(llvm::Type* type);

/// Whether the two will have one type once those are pointers. Bitcode from SPIR-V or an older LLVM has the pointers
/// already.
bool have_same_signature(const llvm::Function& a, const llvm::Function& b);

}  // namespace cruller::jit
