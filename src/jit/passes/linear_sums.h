#pragma once

#include <llvm/IR/Instruction.h>

#include <map>
#include <optional>

namespace cruller::jit {

/// If `instruction` is a sum of its operands, each times a constant, and of a constant: those factors. An integer sum
/// wraps at its own width.
std::optional<llvm::SmallVector<std::pair<llvm::Value*, int64_t>, 2>> linear_terms(llvm::Instruction& instruction);

/// An address as a sum of unknowns and a constant, modulo 2^32. That tells how far apart two addresses in one buffer
/// are, since no buffer is over 2 GiB.
struct SplitAddress {
  std::map<llvm::Value*, uint32_t> unknowns;
  uint32_t constant = 0;

  void add(llvm::Value* value, uint32_t factor, unsigned depth = 0);
};

/// A pointer that is sure to be in the same buffer as `pointer`, and is defined wherever that is; or null. Only from
/// such a one does an offset fit 32 bits: the steps between the two may lead anywhere.
llvm::Value* anchor_of(llvm::Value* pointer);

}  // namespace cruller::jit
