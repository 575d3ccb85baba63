// LLVM knows NEON's own instructions at one register's width only, so the passes here take wide vectors apart.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace cruller::jit::neon {

inline constexpr unsigned register_bits = 128;

/// How many of a vector's elements go in one register, or in half of one if that is all there are. 0 if they do not
/// come out even, or are no numbers of 8 to 64 bits.
unsigned elements_in_register(llvm::Type* vector);

/// A run of elements, from the index `first`.
struct Run {
  llvm::Value* vector;
  unsigned first;
};
/// Follows a run back through the shuffles that only join and split vectors.
Run origin_of(Run run, unsigned count);
llvm::Value* slice(llvm::IRBuilder<>& builder, Run run, unsigned count);
/// The vector of each register's worth of `vector`, if they exist already. Otherwise it is empty.
llvm::SmallVector<llvm::Value*> registers_behind(llvm::Value* vector);
llvm::Value* join(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> parts);

/// A vector of which every `stride`th element is taken, from `index` on.
struct Strand {
  llvm::Value* whole;
  unsigned index, stride;
};
std::optional<Strand> as_strand(llvm::Value* value);

/// The terms of a tree of additions in one block, whose inner sums have no other use.
llvm::SmallVector<llvm::Value*> terms_of(llvm::Value* sum);

/// Gives each instruction of vector type, the last first, to `rewrite`, with a builder in front of it. What that
/// returns takes the instruction's place. Returns how often it did.
unsigned rewrite_each(llvm::Function& function,
                      llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&, llvm::Instruction&)> rewrite);

}  // namespace cruller::jit::neon
