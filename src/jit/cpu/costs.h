#pragma once

#include "common/program_binary.h"
#include "jit/cpu/isa.h"

namespace llvm {
class Function;
}

namespace cruller::jit {

/// A rough count of the instructions that one work-item runs.
uint32_t estimate_cost(llvm::Function& item);

/// How many work-items a region's fast packet should run: 8, 16 or 32.
unsigned choose_lanes(llvm::Function& region, const KernelInfo& kernel, bool ignores_groups, Isa isa);

}  // namespace cruller::jit
