#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// Unrolls each small loop that is sure to end within a few rounds, such as a search for a sample's highest bit. A
/// packet would leave it at a different round each time, which no processor can predict. A loop that a
/// group shares out is unrolled too, which leaves its tests where `assume_interior` can see them.
void unroll_bounded_loops(llvm::Function& item);

}  // namespace cruller::jit
