// The code generator's entry: from one kernel in LLVM IR to Gen instructions.
#pragma once

#include "gen/ir/ir.h"

namespace llvm {
class Function;
}

namespace cruller::gen {

struct Request {
  const Generation& generation;
  unsigned min_lanes = 8;
  unsigned max_lanes = 32;
  unsigned register_limit = register_count;
  uint32_t private_size = 0;   ///< For each work-item.
  uint32_t first_literal = 0;  ///< The number of dwords in the launch's inputs before KernelCode::literals.
};

struct Compiled {
  Program allocated;  ///< The last form with virtual registers.
  Program program;    ///< Ready for `encode`.
  KernelCode code;    ///< All but where it lies.
};

/// `kernel` must be as jit/gen leaves it. Takes the most lanes that need no spills. Throws Error, with a reason that
/// reads on from the kernel's name, if it cannot run on this generation.
Compiled compile(llvm::Function& kernel, const Request& request);

}  // namespace cruller::gen
