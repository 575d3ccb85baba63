// Addresses as sums, modulo 2^32. Two that differ only in their constant are neighbours. Regrouped, what all lanes
// share is computed once, as a scalar, and what a loop does not change can leave it.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <map>

#include "gen/select/uniformity.h"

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

class Addresses {
 public:
  Addresses(const llvm::DataLayout& layout, const gen::Uniformity& uniformity)
      : layout_(layout), uniformity_(uniformity) {}

  TermSum decompose(llvm::Value* value);
  bool varies(const AddressTerms& terms) const;
  /// Notes that these terms will be built, so that the parts that most sums share can be added first.
  void plan(const TermSum& sum);
  llvm::Value* build(llvm::IRBuilder<>& builder, const TermSum& sum);

 private:
  TermSum expand(llvm::Value* value);
  TermSum leaf(llvm::Value* value);
  TermSum product(llvm::Value* a, llvm::Value* b, llvm::Value* whole);
  bool varies(const AddressTerm& term) const { return uniformity_.varies(leaves_[term.leaf]); }
  unsigned loop_depth(const AddressTerm& term) const;
  llvm::Value* build(llvm::IRBuilder<>& builder, const AddressTerm& term) const;

  const llvm::DataLayout& layout_;
  const gen::Uniformity& uniformity_;
  std::vector<llvm::Value*> leaves_ = {nullptr};
  llvm::DenseMap<llvm::Value*, uint32_t> leaf_numbers_;
  llvm::DenseMap<llvm::Value*, TermSum> sums_;
  std::map<AddressTerms, uint32_t> first_constants_;
  std::map<AddressTerm, unsigned> sharing_;
  unsigned depth_ = 0;
};

}  // namespace cruller::jit
