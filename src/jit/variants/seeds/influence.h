#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Module.h>

namespace cruller::jit {

/// The values that shape a program's code: those that reach a branch, an address, a divisor or a shift. It works on IR
/// as the front end leaves it, through variables and calls, in one pass. It is an estimate, and only speed rests on it.
llvm::DenseSet<const llvm::Value*> find_shaping_values(const llvm::Module& module);

}  // namespace cruller::jit
