// A large program's kernels compile in parts, each in a process of its own, as many at once as there are processors.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

#include "jit/pipeline/pipeline.h"

namespace cruller::jit {

/// How many parts it is worth. That follows from the program alone, so its binary is the same on every machine.
size_t count_parts(llvm::Module& module, const ProgramBinary& binary);

/// Each part's process leaves in `module` and `binary` only its own kernels, and calls `compile`, which fills in those
/// two and `report`. Here `module` and `binary` stay as they are, and `report` gains the parts' logs. Returns nothing
/// if any part fails: the whole program will then fail in the usual way, and say why.
std::optional<std::vector<ProgramBinary>> compile_parts(llvm::Module& module, ProgramBinary& binary, Report& report,
                                                        size_t count, llvm::function_ref<void()> compile);

}  // namespace cruller::jit
