#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// C does arithmetic on pixels in 32 bits. Where 16 give the same result, this uses them, which doubles the lanes in a
/// register. The region's ids must have been spread. Returns how many expressions it narrowed.
unsigned narrow_integers(llvm::Function& region);

}  // namespace cruller::jit
