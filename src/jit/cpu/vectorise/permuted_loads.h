// Loads whose lanes are in no fixed pattern, but may lie close enough together for a few registers to hold them all.
#pragma once

#include "jit/cpu/vectorise/packet.h"

namespace cruller::jit {

/// Null if the load is of neither kind below. Otherwise emits a check, and `fallback` for when it fails.
/// - A look-up in a table of 256 bytes.
/// - An index that is computed from the work-item's id and not from data, as when a picture is scaled.
llvm::Value* load_by_permuting(Packet& packet, llvm::LoadInst& load, llvm::function_ref<llvm::Value*()> fallback);

}  // namespace cruller::jit
