#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// Several turns then share one test of the counter, and their loads are in flight at once.
void unroll_short_loops(llvm::Function& item);

/// Whether work-items leave some loop at different times, and no loop reads memory. Then it matters more that a warp's
/// work-items are alike than that they lie in a row.
bool is_bound_by_divergence(llvm::Function& item);

}  // namespace cruller::jit
