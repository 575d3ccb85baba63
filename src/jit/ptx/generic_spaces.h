#pragma once

namespace llvm {
class Module;
}

namespace cruller::jit {

/// NVPTX numbers global and local memory as SPIR does, but its space 0 is the generic one. This moves constant and
/// generic pointers there, and constant variables to global memory.
void use_ptx_address_spaces(llvm::Module& module);

}  // namespace cruller::jit
