#pragma once

#include "common/program_binary.h"
#include "common/target.h"

namespace llvm {
class Function;
}

namespace cruller::jit {

/// A rough count of the instructions that one work-item runs.
uint32_t estimate_cost(llvm::Function& item);

/// Whether it asks for its y.
bool uses_rows(llvm::Function& item);

/// The widest packet that the kernel's rows will probably fill: 8, 16 or 32.
unsigned likely_row_length(llvm::Function& item, const KernelInfo& kernel, bool ignores_groups);

/// How many work-items a region's fast packet should run, if rows are long: 8, 16 or 32.
unsigned choose_lanes(llvm::Function& region, const Target& target);

}  // namespace cruller::jit
