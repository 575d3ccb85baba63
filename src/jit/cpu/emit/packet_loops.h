#pragma once

#include "jit/cpu/emit/entry_frame.h"

namespace cruller::jit {

/// The innermost loops of an entry, which try a region's fast packets and fall back on its general one.
class PacketLoops {
 public:
  explicit PacketLoops(EntryFrame& frame) : frame_(frame), builder_(frame.builder) {}

  /// Runs the work-items of a row whose x, counted from the global id `origin`, is in [from, to).
  void run_row(const RegionCode& code, llvm::Value* origin, llvm::Value* from, llvm::Value* to,
               llvm::Value* first_index);
  /// Runs a rectangle of the group, one column of packets after another.
  void run_tile(const RegionCode& code, llvm::Value* left, llvm::Value* right, llvm::Value* top, llvm::Value* bottom,
                llvm::function_ref<llvm::Value*(llvm::Value*)> first_index_of);
  /// Calls a function that has an item function's parameters.
  llvm::Value* call_inline(llvm::Function& function);

  /// Consumes the functions that were called, once the entry is whole.
  void inline_calls();

 private:
  llvm::CallInst* call_packet(const PacketFunction& packet, llvm::Value* origin, llvm::Value* x, llvm::Value* end,
                              llvm::Value* first_index);
  llvm::CallInst* call_with(llvm::Function& function, std::vector<llvm::Value*> arguments);
  void place_general(const RegionCode& code, llvm::CallInst* call);

  EntryFrame& frame_;
  llvm::IRBuilder<>& builder_;
  llvm::SmallVector<std::pair<llvm::CallInst*, llvm::BasicBlock*>> inlined_;  ///< Each with where to go if it declines.
};

}  // namespace cruller::jit
