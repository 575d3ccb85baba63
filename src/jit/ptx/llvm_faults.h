#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// Rewrites the forms that LLVM 19's NVPTX back end mishandles. It must come last, since other passes make them.
void avoid_nvptx_faults(llvm::Function& function);

}  // namespace cruller::jit
