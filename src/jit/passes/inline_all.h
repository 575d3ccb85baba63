#pragma once

namespace llvm {
class Module;
}

namespace cruller::jit {

/// Deletes the functions that no kernel reaches, and makes the rest fit to be inlined, whatever the source asked.
void drop_unreachable_functions(llvm::Module& module);

/// Inlines every call into the kernels, but for those of `noinline` library functions. Throws Error on recursion.
void inline_all(llvm::Module& module);

}  // namespace cruller::jit
