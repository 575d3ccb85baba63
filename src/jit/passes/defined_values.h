// Where OpenCL C leaves a value unspecified, Clang makes `undef` or poison, and LLVM deletes the code after a branch on
// one. These make each such value an ordinary number.
#pragma once

namespace llvm {
class Module;
}

namespace cruller::jit {

/// For the program's own code: what Clang folded, variables that are read before they are set, a vector's missing
/// elements, shifts by too much, and NaNs and infinities that a build promised not to have.
void define_values(llvm::Module& module);

/// For the library too: conversions of floats that are out of an integer's range.
void freeze_conversions(llvm::Module& module);

}  // namespace cruller::jit
