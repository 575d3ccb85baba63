#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// A group has one thread, so its local memory needs no atomics. And a host's pointer may have any alignment, on
/// which x86's aligned moves would fault.
void relax_accesses(llvm::Function& function);

/// Tells LLVM that private, local and global memory do not overlap, so that it may move loads out of loops.
void separate_address_spaces(llvm::Function& function);

}  // namespace cruller::jit
