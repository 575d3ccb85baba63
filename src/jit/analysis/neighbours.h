// Loads, or stores, that lie at constant distances and could be made as one. A back end chooses which are.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/analysis/addresses.h"

namespace cruller::jit {

struct Member {
  llvm::Instruction* access;
  int32_t offset;  ///< From the group's base.
  int32_t size;

  int32_t end() const { return offset + size; }
};

/// Accesses in one block that nothing between them keeps apart.
struct Neighbours {
  bool stores;
  unsigned space;
  TermSum base;
  std::vector<Member> members{};  ///< By offset, and then the larger first.
};

/// Whether a load or a store may touch what `other` does.
bool may_overlap(llvm::Instruction& access, llvm::Instruction& other, bool buffers_are_apart);

/// Puts every load and store of the block in a group, perhaps alone. `may_join(first, later)` can keep two apart.
std::vector<Neighbours> find_neighbours(llvm::BasicBlock& block, AddressSplitter& addresses, bool buffers_are_apart,
                                        llvm::function_ref<bool(llvm::Instruction&, llvm::Instruction&)> may_join);

/// Makes runs of neighbours single accesses. The old ones stay until `finish`, since addresses may be built from them.
class AccessJoiner {
 public:
  /// Gives the run's lowest address, where the builder stands just before `here`.
  using Start = llvm::function_ref<llvm::Value*(llvm::IRBuilder<>& builder, const Member& here)>;

  /// `whole` covers the run. A store's must have no gaps, and members of different sizes must be integers.
  void join(llvm::ArrayRef<Member> run, llvm::Type* whole, llvm::Align alignment, Start start);
  /// `value` is null if `old` has none.
  void replace(llvm::Instruction& old, llvm::Value* value) { replacements_.emplace_back(&old, value); }
  void finish();

 private:
  std::vector<std::pair<llvm::Instruction*, llvm::Value*>> replacements_;
};

}  // namespace cruller::jit
