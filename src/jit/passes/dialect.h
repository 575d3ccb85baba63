// What Clang lets a program write beyond the core of OpenCL C. Each pass puts one such thing in ordinary terms, and
// runs before the library is linked.
#pragma once

namespace llvm {
class Module;
}

namespace cruller::jit {

/// A block is always called by name, so the address of its function that its literal holds becomes null.
void lower_blocks(llvm::Module& module);

/// An `asm` with no instructions only hides values from the optimiser, or fences memory. Throws Error for any other.
void lower_empty_assembly(llvm::Module& module);

/// Makes `__builtin_sinf` and the like call the built-in functions.
void lower_c_maths(llvm::Module& module);

/// SPIR-V loads and stores a struct or an array as one value, where Clang copies its bytes. Each field gets an access.
void split_whole_structs(llvm::Module& module);

/// `long long` has 128 bits. Each becomes two `ulong`s, on which kernels/common/wide_integers.cl computes.
void lower_wide_integers(llvm::Module& module);

}  // namespace cruller::jit
