#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace cruller::jit {

/// Clang gives images, samplers, pipes and events types that LLVM cannot compute with. This makes them pointers, as
/// manager/backend.h describes, and turns the library's `__cruller_handle` of one into its 64 bits.
void lower_opaque_types(llvm::Module& module);

}  // namespace cruller::jit
