#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// Loads and stores vectors of two to four elements with `ld2` to `ld4` and `st2` to `st4`. Other shuffles of narrow
/// elements that draw on three or four registers become `tbl`.
void use_interleaving_instructions(llvm::Function& function);

}  // namespace cruller::jit
