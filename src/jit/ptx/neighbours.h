#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// Writes each address that lies a constant way from an earlier one as just that, and gives each access the alignment
/// that its address is sure to have. Equal loads then merge, and LLVM's back end joins neighbours into wide accesses.
void relate_neighbours(llvm::Function& entry);

}  // namespace cruller::jit
