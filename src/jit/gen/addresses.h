// Writes split addresses again, regrouped: what all lanes share is computed once, as a scalar, and what a loop does not
// change can leave it.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <map>

#include "gen/select/uniformity.h"
#include "jit/analysis/addresses.h"

namespace cruller::jit {

class Addresses : public AddressSplitter {
 public:
  Addresses(const llvm::DataLayout& layout, const gen::Uniformity& uniformity);

  /// Notes that these terms will be built, so that the parts that most sums share can be added first.
  void plan(const TermSum& sum);
  llvm::Value* build(llvm::IRBuilder<>& builder, const TermSum& sum);

 private:
  bool is_best_left_whole(const TermSum& sum) const;
  unsigned loop_depth(const AddressTerm& term) const;
  llvm::Value* build(llvm::IRBuilder<>& builder, const AddressTerm& term) const;

  const gen::Uniformity& uniformity_;
  std::map<AddressTerms, uint32_t> first_constants_;
  std::map<AddressTerm, unsigned> sharing_;
};

}  // namespace cruller::jit
