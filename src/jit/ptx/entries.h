#pragma once

#include <llvm/IR/Function.h>

#include "common/program_binary.h"
#include "common/ptx_abi.h"

namespace cruller::jit {

/// Builds the function that `entry` describes, which gives each thread its ids and has `item` inlined.
llvm::Function& build_ptx_entry(llvm::Function& item, const KernelInfo& kernel, bool ignores_groups,
                                const ptx::Entry& entry);

/// Makes an entry obey ptx::Launch::overlap. It needs sm_90.
void await_earlier_grid(llvm::Function& entry, const KernelInfo& kernel);

/// The start of a block's shared memory.
llvm::GlobalVariable& shared_memory(llvm::Module& module);

}  // namespace cruller::jit
