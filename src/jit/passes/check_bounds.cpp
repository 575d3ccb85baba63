#include "jit/passes/check_bounds.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "common/error.h"
#include "common/kernel_requests.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/module_flags.h"
#include "jit/passes/inline_all.h"
#include "jit/passes/shared.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// Replaces a kernel with one that also takes the extents of its pointers.
Function& with_extents(Function& old, KernelInfo& info) {
  SmallVector<Type*> types(old.getFunctionType()->params());
  for (size_t i = 0; i < old.arg_size(); ++i) {
    if (!has_extent(info.args[i].kind)) continue;
    types.push_back(FixedVectorType::get(Type::getInt64Ty(old.getContext()), 2));
    const uint32_t offset = alignTo(info.arg_block_size, sizeof(Extent));
    info.args.push_back({.offset = offset,
                         .size = sizeof(Extent),
                         .type_name = "ulong2",
                         .base_type_name = "ulong2",
                         .name = concat(hidden_prefix, "extent_", i)});
    info.arg_block_size = offset + sizeof(Extent);
  }
  Function& kernel =
      *Function::Create(FunctionType::get(old.getReturnType(), types, false), old.getLinkage(), "", old.getParent());
  kernel.copyAttributesFrom(&old);
  kernel.copyMetadata(&old, 0);
  kernel.takeName(&old);
  kernel.splice(kernel.begin(), &old);
  for (auto [from, to] : zip(old.args(), kernel.args())) from.replaceAllUsesWith(&to);
  old.eraseFromParent();
  return kernel;
}

class BoundsChecker {
 public:
  BoundsChecker(Function& kernel, const KernelInfo& info, std::vector<std::string>& strings)
      : layout_(kernel.getDataLayout()), builder_(&*kernel.front().getFirstInsertionPt()), strings_(strings) {
    const auto is_extent = [](const KernelArg& arg) { return is_hidden(arg.name); };
    const size_t count = info.args.size() - count_if(info.args, is_extent);
    for (size_t i = 0, hidden = count; i < count; ++i) {
      const std::string name = concat("argument '", info.args[i].name, "'");
      if (kernel.getArg(i)->hasByValAttr()) known_[kernel.getArg(i)] = whole(info.args[i].size, name);
      if (!has_extent(info.args[i].kind)) continue;
      Value* extent = kernel.getArg(hidden++);
      known_[kernel.getArg(i)] = {builder_.CreateExtractElement(extent, uint64_t{0}),
                                  builder_.CreateExtractElement(extent, 1), number_of(name)};
    }
  }

  void check(Instruction& access) {
    if (auto* block = dyn_cast<MemIntrinsic>(&access)) {
      if (auto* copy = dyn_cast<MemTransferInst>(block)) guard(access, copy->getRawSource(), copy->getLength(), false);
      return guard(access, block->getRawDest(), block->getLength(), true);
    }
    Type* type =
        isa<LoadInst>(access) ? access.getType() : access.getOperand(isa<StoreInst>(access) ? 0 : 1)->getType();
    guard(access, access.getOperand(isa<StoreInst>(access) ? 1 : 0), builder_.getInt64(layout_.getTypeStoreSize(type)),
          !isa<LoadInst>(access));
  }

 private:
  /// A pointer's offset in its object, that object's size, and its name among the strings.
  using Bounds = std::array<Value*, 3>;

  Value* number_of(const std::string& text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, strings_.size());
    if (is_new) strings_.push_back(text);
    return builder_.getInt32(entry->second);
  }
  Bounds whole(uint64_t size, const std::string& name) {
    return {builder_.getInt64(0), builder_.getInt64(size), number_of(name)};
  }

  Bounds bounds_of(Value* pointer) {
    if (const auto found = known_.find(pointer); found != known_.end()) return found->second;
    const Bounds bounds = derive(pointer);
    return known_[pointer] = bounds;
  }

  Bounds derive(Value* pointer) {
    // Clang names a kernel's local variable KERNEL.NAME, and inlining adds suffixes to a private one's.
    if (auto* variable = dyn_cast<GlobalVariable>(pointer)) {
      const auto [first, second] = variable->getName().split('.');
      return whole(layout_.getTypeAllocSize(variable->getValueType()),
                   concat(variable->getAddressSpace() == local_space ? "local " : "", "variable '",
                          (second.empty() ? first : second).str(), "'"));
    }
    if (auto* variable = dyn_cast<AllocaInst>(pointer); variable && variable->isStaticAlloca())
      return whole(*variable->getAllocationSize(layout_),
                   concat("private variable '", variable->getName().split('.').first.str(), "'"));
    if (isa<AddrSpaceCastOperator, BitCastOperator, FreezeInst>(pointer))
      return bounds_of(cast<User>(pointer)->getOperand(0));
    if (auto* step = dyn_cast<GEPOperator>(pointer)) {
      Bounds bounds = bounds_of(step->getPointerOperand());
      if (auto* instruction = dyn_cast<Instruction>(step)) builder_.SetInsertPoint(instruction);
      bounds[0] = builder_.CreateAdd(bounds[0], emitGEPOffset(&builder_, layout_, step, true));
      return bounds;
    }
    if (auto* choice = dyn_cast<SelectInst>(pointer)) {
      Bounds bounds = bounds_of(choice->getTrueValue());
      const Bounds otherwise = bounds_of(choice->getFalseValue());
      builder_.SetInsertPoint(choice);
      for (auto [one, other] : zip(bounds, otherwise)) one = builder_.CreateSelect(choice->getCondition(), one, other);
      return bounds;
    }
    Bounds bounds = {builder_.getInt64(unknown_extent.offset), builder_.getInt64(unknown_extent.size),
                     number_of("a pointer")};
    if (auto* phi = dyn_cast<PHINode>(pointer)) {
      builder_.SetInsertPoint(phi);
      for (Value*& part : bounds) part = builder_.CreatePHI(part->getType(), phi->getNumIncomingValues());
      known_[phi] = bounds;
      for (const auto& [value, block] : zip(phi->incoming_values(), phi->blocks())) {
        for (auto [part, incoming] : zip(bounds, bounds_of(value))) cast<PHINode>(part)->addIncoming(incoming, block);
      }
    }
    return bounds;
  }

  void guard(Instruction& access, Value* pointer, Value* length, bool writes) {
    const auto [offset, size, name] = bounds_of(pointer);
    if (size == builder_.getInt64(unknown_extent.size)) return;
    builder_.SetInsertPoint(&access);
    length = builder_.CreateZExt(length, size->getType());
    Value* strays = builder_.CreateOr(builder_.CreateICmpUGT(offset, size),
                                      builder_.CreateICmpUGT(length, builder_.CreateSub(size, offset)));
    if (strays == builder_.getFalse()) return;

    Instruction *report = nullptr, *proceed = nullptr;
    SplitBlockAndInsertIfThenElse(strays, &access, &report, &proceed,
                                  MDBuilder(access.getContext()).createUnlikelyBranchWeights());
    if (!access.use_empty()) {
      builder_.SetInsertPoint(&access);
      PHINode* result = builder_.CreatePHI(access.getType(), 2);
      access.replaceAllUsesWith(result);
      result->addIncoming(&access, proceed->getParent());
      result->addIncoming(Constant::getNullValue(access.getType()), report->getParent());
    }
    access.moveBefore(proceed);
    const DILocation* line = access.getDebugLoc();
    Value* place = number_of(line && line->getLine() ? concat(line->getFilename().str(), ':', line->getLine())
                                                     : "an unknown line");
    builder_.SetInsertPoint(report);
    Type *word = builder_.getInt32Ty(), *wide = builder_.getInt64Ty();
    builder_.CreateCall(access.getModule()->getOrInsertFunction("__cruller_report_stray", builder_.getVoidTy(), word,
                                                                word, word, wide, wide, wide),
                        {place, name, builder_.getInt32(writes), length, offset, size});
  }

  const DataLayout& layout_;
  IRBuilder<> builder_;
  std::vector<std::string>& strings_;
  std::map<std::string, uint32_t> numbers_;
  DenseMap<Value*, Bounds> known_;
};

}  // namespace

void check_bounds(Job& job) {
  if (!has_flag(job.module, bounds_flag)) return;
  for (KernelInfo& info : job.binary.kernels) {
    if (is_hidden(info.name)) continue;  // A block's pointers come from memory.
    Function& kernel = with_extents(*job.module.getFunction(info.name), info);
    info.uses_printf = true;
    SmallVector<Instruction*> accesses;
    for (Instruction& instruction : instructions(kernel)) {
      if (isa<GetElementPtrInst>(instruction)) instruction.dropPoisonGeneratingFlags();
      if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction))
        accesses.push_back(&instruction);
    }
    BoundsChecker checker(kernel, info, job.binary.printf_strings);
    for (Instruction* access : accesses) checker.check(*access);
  }
  StripDebugInfo(job.module);
  link_library(job);
  inline_all(job.module);
}

}  // namespace cruller::jit
