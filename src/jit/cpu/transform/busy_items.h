#pragma once

#include <llvm/IR/Function.h>

namespace cruller::jit {

/// In a reduction, ever fewer work-items have anything to do: all of a region's effects are under a test such as
/// `get_local_id(0) < span`. For such a region, makes a function with the same parameters that gives how many
/// work-items of a row need to run, which is at least one.
void count_busy_items(llvm::Function& region);

}  // namespace cruller::jit
