#include "jit/cpu/transform/busy_items.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/ir/item.h"
#include "jit/ir/notes.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// Whether the driver can compute `value` before it runs the region.
bool is_known_beforehand(Function& region, Value* value, unsigned depth = 0) {
  if (auto* argument = dyn_cast<Argument>(value)) {
    const unsigned index = argument->getArgNo();
    return (index < param_index(region, Param::global_id) || index >= param_index(region, Param::group_id)) &&
           argument != param(region, Param::index);
  }
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction) return !isa<UndefValue>(value);
  if (auto* load = dyn_cast<LoadInst>(value))
    return getUnderlyingObject(load->getPointerOperand()) == param(region, Param::state);
  return depth < 6 && isSafeToSpeculativelyExecute(instruction) &&
         all_of(
             instruction->operands(), [&](Value* operand) { return is_known_beforehand(region, operand, depth + 1); });
}

/// A number that the local x must be below for `condition` to have the value `holds`, or null.
Value* limit_from(Function& region, Value* condition, bool holds) {
  Value *a = nullptr, *b = nullptr;
  if (holds ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
            : match(condition, m_LogicalOr(m_Value(a), m_Value(b)))) {
    Value* limit = limit_from(region, a, holds);
    return limit ? limit : limit_from(region, b, holds);
  }
  ICmpInst::Predicate predicate{};
  if (!match(condition,
             m_c_ICmp(predicate, m_ZExtOrSExtOrSelf(m_Specific(param(region, Param::local_id))), m_Value(b))))
    return nullptr;
  if (!holds) predicate = ICmpInst::getInversePredicate(predicate);
  if (predicate == ICmpInst::ICMP_EQ && match(b, m_Zero())) return b;
  return ICmpInst::isLT(predicate) && is_known_beforehand(region, b) ? b : nullptr;
}

Value* copy_into(IRBuilder<>& builder, Value* value) {
  if (auto* argument = dyn_cast<Argument>(value))
    return builder.GetInsertBlock()->getParent()->getArg(argument->getArgNo());
  if (!isa<Instruction>(value)) return value;
  Instruction* copy = cast<Instruction>(value)->clone();
  copy->dropPoisonGeneratingAnnotations();
  for (Use& operand : copy->operands()) operand.set(copy_into(builder, operand));
  return builder.Insert(copy);
}

}  // namespace

void count_busy_items(Function& region) {
  for (Note which : {Note::scalar, Note::images, Note::ignores_groups, Note::has_sub_groups}) {
    if (note(region, which)) return;
  }
  const DominatorTree dominators(region);
  auto limit_of = [&](BasicBlock& block) -> Value* {
    for (const DomTreeNode* node = dominators.getNode(&block); node; node = node->getIDom()) {
      BasicBlock* before = node->getBlock()->getSinglePredecessor();
      auto* branch = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
      if (!branch || !branch->isConditional()) continue;
      if (Value* limit = limit_from(region, branch->getCondition(), branch->getSuccessor(0) == node->getBlock()))
        return limit;
    }
    return nullptr;
  };
  // Every work-item writes the same to the group's state, so one is enough for that.
  auto has_own_effect = [&](Instruction& instruction) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    return instruction.mayWriteToMemory() &&
           !(store && getUnderlyingObject(store->getPointerOperand()) == param(region, Param::next_state));
  };
  SetVector<Value*> limits;
  for (BasicBlock& block : region) {
    if (any_of(block, has_own_effect)) limits.insert(limit_of(block));
  }
  if (limits.contains(nullptr)) return;

  IRBuilder<> builder(region.getContext());
  Function* counter =
      Function::Create(FunctionType::get(builder.getInt32Ty(), region.getFunctionType()->params(), false),
                       GlobalValue::ExternalLinkage, region.getName() + ".busy", region.getParent());
  set_role(*counter, Role::busy);
  for (Note which : {Note::kernel, Note::region}) set_note(*counter, which, note(region, which));
  builder.SetInsertPoint(BasicBlock::Create(region.getContext(), "", counter));
  Value* most = builder.getInt64(1);
  for (Value* limit : limits) {
    most = builder.CreateBinaryIntrinsic(
        Intrinsic::umax, most, builder.CreateZExt(builder.CreateFreeze(copy_into(builder, limit)), most->getType()));
  }
  builder.CreateRet(builder.CreateTrunc(
      builder.CreateBinaryIntrinsic(Intrinsic::umin, most, builder.getInt64(INT32_MAX)), builder.getInt32Ty()));
}

}  // namespace cruller::jit
