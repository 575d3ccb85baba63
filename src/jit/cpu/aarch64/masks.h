#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// The vectoriser asks for a mask's top bits, which is all that x86 reads. NEON blends by every bit, and finds a
/// register's greatest and least word. So where each word is all ones or all zeros, the comparison is dropped.
void use_whole_masks(llvm::Function& function);

}  // namespace cruller::jit
