#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class Module;
class Type;
}  // namespace llvm

namespace cruller::jit {

/// Gives values another type of the same size, in every function and its signature. `replacement` returns null for a
/// type that stays; aggregates follow their parts.
void retype_functions(llvm::Module& module, llvm::function_ref<llvm::Type*(llvm::Type*)> replacement);

}  // namespace cruller::jit
