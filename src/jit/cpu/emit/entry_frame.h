#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/cpu/emit/kernel_plan.h"
#include "jit/ir/item.h"

namespace cruller::jit {

/// A cpu::Entry under construction, and what it has read from its arguments.
class EntryFrame {
 public:
  /// Makes the function, and leaves `builder` after the code that reads them.
  EntryFrame(llvm::Module& module, const KernelInfo& kernel, const KernelPlan& plan);
  /// Adds the code that ends it.
  void finish();

  llvm::Value*& value(Param which, unsigned d = 0) { return values[kernel.args.size() + unsigned(which) + d]; }
  /// Whether all the launch's images are of a class.
  llvm::Value* class_holds(cpu::ImageClass images) const { return class_holds_[unsigned(images)]; }

  llvm::BasicBlock* new_block(const char* name) { return llvm::BasicBlock::Create(builder.getContext(), name, &entry); }
  llvm::AllocaInst* variable(llvm::Type* type);
  llvm::Value* plus(llvm::Value* a, llvm::Value* b) { return builder.CreateAdd(a, b, "", true, true); }
  /// Runs `body` at least once.
  void count(llvm::Value* from, llvm::Value* to, llvm::Value* step, llvm::function_ref<void(llvm::Value*)> body);

  const KernelInfo& kernel;
  const KernelPlan& plan;
  llvm::IRBuilder<> builder;
  llvm::Function& entry;
  std::vector<llvm::Value*> values;            ///< An item function's arguments, as they stand.
  std::array<llvm::Value*, 3> begin{}, end{};  ///< Of the span.
  std::array<llvm::Value*, 3> group_origin{};  ///< The global ids at which the local ones are 0.

 private:
  llvm::Value* load(llvm::Type* type, llvm::Value* base, uint64_t offset);
  llvm::Value* load_size(unsigned argument, size_t offset, unsigned d);
  void load_launch();
  void load_arguments();
  void classify_image(llvm::Value* view);

  llvm::SmallVector<llvm::Value*, 4> class_holds_;
};

}  // namespace cruller::jit
