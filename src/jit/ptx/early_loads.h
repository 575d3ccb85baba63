// A thread stalls at the first use of what it loads, so the loads that stand before that use all wait together.
#pragma once

#include <llvm/IR/Function.h>

#include "common/program_binary.h"

namespace cruller::jit {

/// Marks as invariant an item function's loads from arguments that it never writes. No two may then share memory.
void mark_unwritten_memory(llvm::Function& item, const KernelInfo& kernel);

/// Whether some loop both writes global memory and reads it, so that the marks would let it read ahead.
bool has_loop_that_rereads(llvm::Function& item);

/// Moves invariant loads and texture reads above the stores before them, as far as they are sure to run anyway.
void hoist_loads(llvm::Function& entry);

/// Keeps all loads off the path for read-only data, which is only for what nothing writes while the kernel lives.
void forget_invariance(llvm::Function& entry);

}  // namespace cruller::jit
