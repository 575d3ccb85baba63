#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// Reads a run of neighbouring bytes or halfwords as the aligned words round it, since each load costs about the same
/// whatever its size. It may read up to a word past a buffer, which has slack. Run `relate_neighbours` first.
void load_byte_runs_as_words(llvm::Function& entry);

}  // namespace cruller::jit
