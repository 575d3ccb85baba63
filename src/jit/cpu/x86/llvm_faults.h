#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// Rewrites the forms that LLVM 19's x86 back end mishandles. It must come last, since other passes make them.
void avoid_llvm_faults(llvm::Function& function);

}  // namespace cruller::jit
