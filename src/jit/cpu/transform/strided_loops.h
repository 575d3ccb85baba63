#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "jit/cpu/transform/known_values.h"

namespace cruller::jit {

/// If `holds`, then a loop's `test` equals `shared_test`, which is the same in all lanes.
struct SharedExit {
  llvm::Instruction* test = nullptr;
  llvm::Value* shared_test = nullptr;
  llvm::Value* holds = nullptr;
};

/// In `for (i = id; i < count; i += stride)`, a packet's lanes leave together unless `count` falls among them in some
/// round, which with a long stride is so for few packets.
std::optional<SharedExit> share_exit(KnownValues& values, const llvm::Loop& loop);

}  // namespace cruller::jit
