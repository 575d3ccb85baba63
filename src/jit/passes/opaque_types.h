#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace cruller::jit {

/// Clang gives images, samplers, pipes and events types that LLVM cannot compute with. This makes them pointers, as
/// pipeline/backend.h describes, and turns the library's `__cruller_handle` of one into its 64 bits.
void lower_opaque_types(llvm::Module& module);

/// Whether the two will have one type after that. Bitcode from SPIR-V or an older LLVM has the pointers already.
bool have_same_signature(const llvm::Function& a, const llvm::Function& b);

}  // namespace cruller::jit
