// What a packet can work out before it starts, and so can check once for all its lanes and all rounds of its loops.
#pragma once

#include "jit/cpu/analysis/shapes.h"

namespace cruller::jit {

/// If `holds`, then in each lane the value is `first`, plus that lane's offset, plus its drift, wrapping.
struct Known {
  llvm::Value* first = nullptr;
  Offsets offsets{};
  llvm::Value* holds = nullptr;
  int64_t at_origin = 0;  ///< `first` if every parameter were 0: a guess at its low bits.
  /// The least and the most that loops add to it, which are signed. Both are null if it does not drift.
  std::array<llvm::Value*, 2> drift{};
  int64_t reach = 0;       ///< No drift is further than this.
  bool is_global = false;  ///< It follows the work-item's place in the whole range, and so meets an edge only seldom.
  bool is_edge_test = false;

  bool is_uniform() const { return all_zero(offsets); }
  bool is_fixed() const { return is_uniform() && !drift[0]; }
  int64_t lowest() const { return std::ranges::min(offsets); }
  int64_t highest() const { return std::ranges::max(offsets); }
  /// Whether its values lie so close together that comparing its two ends shows if it wraps.
  bool is_compact() const;
};

class KnownValues {
 public:
  explicit KnownValues(llvm::Function& packet);

  std::optional<Known> find(llvm::Value* value) const;
  void remember(llvm::Value& value, Known known) { known_[&value] = std::move(known); }
  /// What follows from the operands with no new assumption, but that an extension's operand does not wrap.
  std::optional<Known> derive(llvm::Instruction& instruction);
  Known fixed(llvm::Value* value) const;

  llvm::Value* both(llvm::Value* a, llvm::Value* b);
  llvm::Value* plus(const Known& known, int64_t offset);
  llvm::Value* least(const Known& known) { return end(known, 0); }
  llvm::Value* most(const Known& known) { return end(known, 1); }
  /// That it holds and does not wrap, as a signed or an unsigned number.
  llvm::Value* in_order(const Known& known, bool is_signed);

  llvm::Function& packet;
  const unsigned lanes;
  llvm::IRBuilder<> builder;  ///< Before all that the packet had.

 private:
  llvm::Value* end(const Known& known, unsigned which);
  bool add_drift(Known& sum, const Known& term, int64_t factor, llvm::Type* type);
  bool can_run_first(llvm::Instruction& instruction) const;

  llvm::DenseMap<llvm::Value*, Known> known_;
};

}  // namespace cruller::jit
