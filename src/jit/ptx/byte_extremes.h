#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// Finds the minimum or maximum of four bytes in two instructions on pairs of halfwords, which sm_90 has.
void pack_byte_extremes(llvm::Function& item);

}  // namespace cruller::jit
