#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// Settles which of a work-item's values stay vectors when it is vectorised. If its vector code mostly treats every
/// element alike, it is best left as it lies in memory; otherwise each element becomes a scalar, and so a register.
void choose_vector_types(llvm::Function& item);

}  // namespace cruller::jit
