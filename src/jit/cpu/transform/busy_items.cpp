#include "jit/cpu/transform/busy_items.h"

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
  Value* b = nullptr;
  ICmpInst::Predicate predicate{};
  if (!match(condition,
             m_c_ICmp(predicate, m_ZExtOrSExtOrSelf(m_Specific(param(region, Param::local_id))), m_Value(b))))
    return nullptr;
  if (!holds) predicate = ICmpInst::getInversePredicate(predicate);
  if (predicate == ICmpInst::ICMP_EQ && match(b, m_Zero())) return b;
  return ICmpInst::isLT(predicate) && is_known_beforehand(region, b) ? b : nullptr;
}

/// Which work-items can reach a block: none unless each test has its value, and then those below the limit, if any.
struct Reach {
  Value* limit = nullptr;
  SmallVector<std::pair<Value*, bool>> tests;

  bool operator==(const Reach&) const = default;
};

void narrow_reach(Reach& reach, Function& region, Value* condition, bool holds) {
  Value *a = nullptr, *b = nullptr;
  if (is_known_beforehand(region, condition)) {
    reach.tests.emplace_back(condition, holds);
  } else if (holds ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
                   : match(condition, m_LogicalOr(m_Value(a), m_Value(b)))) {
    for (Value* part : {a, b}) narrow_reach(reach, region, part, holds);
  } else if (!reach.limit) {
    reach.limit = limit_from(region, condition, holds);
  }
}

Reach reach_of(BasicBlock& block, const DominatorTree& dominators) {
  Reach reach;
  for (const DomTreeNode* node = dominators.getNode(&block); node && node->getIDom(); node = node->getIDom()) {
    BasicBlock* before = node->getIDom()->getBlock();
    auto* branch = dyn_cast<BranchInst>(before->getTerminator());
    if (branch && branch->isConditional() && is_contained(successors(before), node->getBlock()) &&
        dominators.dominates(BasicBlockEdge(before, node->getBlock()), node->getBlock()))
      narrow_reach(reach, *block.getParent(), branch->getCondition(), branch->getSuccessor(0) == node->getBlock());
  }
  return reach;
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
  // Every work-item writes the same to the group's state, so one is enough for that.
  auto has_own_effect = [&](Instruction& instruction) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    return instruction.mayWriteToMemory() &&
           !(store && getUnderlyingObject(store->getPointerOperand()) == param(region, Param::next_state));
  };
  SmallVector<Reach> reaches;
  for (BasicBlock& block : region) {
    if (none_of(block, has_own_effect)) continue;
    Reach reach = reach_of(block, dominators);
    if (reach == Reach()) return;
    if (!is_contained(reaches, reach)) reaches.push_back(std::move(reach));
  }
  if (!reaches.empty() && none_of(reaches, std::mem_fn(&Reach::limit))) return;

  IRBuilder<> builder(region.getContext());
  Function* counter =
      Function::Create(FunctionType::get(builder.getInt32Ty(), region.getFunctionType()->params(), false),
                       GlobalValue::ExternalLinkage, region.getName() + ".busy", region.getParent());
  set_role(*counter, Role::busy);
  for (Note which : {Note::kernel, Note::region}) set_note(*counter, which, note(region, which));
  builder.SetInsertPoint(BasicBlock::Create(region.getContext(), "", counter));
  Value* most = builder.getInt64(1);
  const auto frozen = [&](Value* value) { return builder.CreateFreeze(copy_into(builder, value)); };
  for (const Reach& reach : reaches) {
    Value* busy = reach.limit ? builder.CreateZExt(frozen(reach.limit), most->getType()) : builder.getInt64(INT32_MAX);
    for (const auto& [test, holds] : reach.tests)
      busy =
          builder.CreateSelect(builder.CreateICmpEQ(frozen(test), builder.getInt1(holds)), busy, builder.getInt64(0));
    most = builder.CreateBinaryIntrinsic(Intrinsic::umax, most, busy);
  }
  builder.CreateRet(builder.CreateTrunc(
      builder.CreateBinaryIntrinsic(Intrinsic::umin, most, builder.getInt64(INT32_MAX)), builder.getInt32Ty()));
}

}  // namespace cruller::jit
