#pragma once

#include <llvm/IR/Function.h>

#include <map>
#include <string>

#include "jit/cpu/isa.h"

namespace cruller::jit {

/// How many times each thing was done, such as "contiguous load", for `--emit remarks`.
using Remarks = std::map<std::string, unsigned>;

struct PacketOptions {
  unsigned lanes = 8;
  bool may_be_partial = false;  ///< It takes one more parameter, the number of work-items left.
  Isa isa;
};

/// Why `vectorise` cannot take this region, or nothing if it can.
std::string obstacle_to_vectorising(llvm::Function& region);

/// Makes a function that runs several work-items in step from `region`, which has had its ids spread (guards.h),
/// and which it consumes.
llvm::Function& vectorise(llvm::Function& region, const PacketOptions& options, Remarks& remarks);

}  // namespace cruller::jit
