#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace cruller::jit {

/// Takes out of memory the variables whose addresses are not used.
void promote_variables(llvm::Function& function);

/// Deletes the functions that no kernel reaches, and makes the rest fit to be inlined, whatever the source asked.
void drop_unreachable_functions(llvm::Module& module);

/// Inlines every call into the kernels, but for those of `noinline` library functions. Throws Error on recursion.
void inline_all(llvm::Module& module);

}  // namespace cruller::jit
