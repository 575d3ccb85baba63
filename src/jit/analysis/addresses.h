// Addresses as sums, modulo 2^32. Two that differ only in their constant are that far apart, since no buffer is over
// 2 GiB.
#pragma once

#include <llvm/IR/Instruction.h>

#include <functional>

namespace cruller::jit {

/// coefficient * leaf * factor. They are numbered in the order in which they were met, so that output is repeatable.
struct AddressTerm {
  uint32_t leaf = 0;
  uint32_t factor = 0;  ///< A uniform leaf, or 0 for none.
  uint32_t coefficient = 1;

  auto operator<=>(const AddressTerm&) const = default;
};
using AddressTerms = std::vector<AddressTerm>;

struct TermSum {
  AddressTerms terms;  ///< Sorted.
  uint32_t constant = 0;
};

class AddressSplitter {
 public:
  using Test = std::function<bool(llvm::Value*)>;
  /// Whether to give up a sum that was found, and take the value that it came from as a leaf.
  using Limit = std::function<bool(llvm::Value*, const TermSum&)>;

  /// A product is multiplied out if one side does not vary: (lane + row) * pitch is lane * pitch + row * pitch.
  explicit AddressSplitter(const llvm::DataLayout& layout, Test varies = nullptr, Limit keeps_whole = nullptr)
      : layout_(layout), varies_(std::move(varies)), keeps_whole_(std::move(keeps_whole)) {}

  TermSum split(llvm::Value* value);
  /// Null for 0.
  llvm::Value* value_of(uint32_t leaf) const { return leaves_[leaf]; }
  bool varies(const AddressTerm& term) const { return !varies_ || varies_(leaves_[term.leaf]); }
  size_t count_varying(const AddressTerms& terms) const;

 private:
  TermSum expand(llvm::Value* value);
  TermSum leaf(llvm::Value* value);
  TermSum product(llvm::Value* a, llvm::Value* b, llvm::Value* whole);

  const llvm::DataLayout& layout_;
  Test varies_;
  Limit keeps_whole_;
  std::vector<llvm::Value*> leaves_ = {nullptr};
  llvm::DenseMap<llvm::Value*, uint32_t> leaf_numbers_;
  llvm::DenseMap<llvm::Value*, TermSum> sums_;
  unsigned depth_ = 0;
};

}  // namespace cruller::jit
