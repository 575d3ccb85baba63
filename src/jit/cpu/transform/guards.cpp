#include "jit/cpu/transform/guards.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/cpu/primitives/requirements.h"
#include "jit/cpu/transform/known_values.h"
#include "jit/cpu/transform/strided_loops.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

class Interior : KnownValues {
 public:
  explicit Interior(Function& packet) : KnownValues(packet), dominators_(packet), loops_(dominators_) {}

  /// Returns how many instructions it replaced.
  unsigned assume() {
    SmallVector<Instruction*> candidates;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&packet))
      append_range(candidates, make_pointer_range(*block));
    for (Instruction* instruction : candidates) {
      if (!instruction->getType()->isIntOrPtrTy() || instruction->getType()->getScalarSizeInBits() > 64) continue;
      std::optional<Known> known = derive(*instruction);
      if (!known && instruction->getType()->isIntegerTy()) known = speculate(*instruction);
      if (known) remember(*instruction, std::move(*known));
    }
    for (const Loop* loop : loops_.getLoopsInPreorder()) {
      if (const std::optional<SharedExit> exit = share_exit(*this, *loop)) {
        conditions_.insert(exit->holds);
        replacements_.emplace_back(exit->test, exit->shared_test);
      }
    }
    if (conditions_.empty()) return 0;
    require(builder, builder.CreateAnd(conditions_.getArrayRef()));
    for (const auto& [old, value] : replacements_) old->replaceAllUsesWith(value);
    return replacements_.size();
  }

  bool has_counted_loop = false;  ///< Some loop now runs a number of rounds that is the same in all lanes.

 private:
  /// `same` is what the instruction equals, if it drifts.
  Known replace(Instruction& instruction, Known known, Value* same = nullptr) {
    conditions_.insert(known.holds);
    Value* value = known.drift[0] ? same : known.first;
    if (!known.drift[0] && !known.is_uniform())
      value = builder.CreateAdd(value, lane_offset(builder, value->getType(), known.offsets));
    replacements_.emplace_back(&instruction, value);
    return known;
  }

  /// Takes the instruction to be one of its operands, if `condition` holds.
  Known take(Instruction& instruction, Value* operand, Value* condition) {
    Known known = *find(operand);
    known.holds = both(known.holds, condition);
    return replace(instruction, known, operand);
  }

  static bool may_assume_of(const Known& known) { return known.is_compact() && (!known.drift[0] || known.is_global); }

  std::optional<Known> speculate(Instruction& instruction) {
    if (auto* phi = dyn_cast<PHINode>(&instruction))
      return loops_.isLoopHeader(phi->getParent()) ? follow_counter(*phi) : take_usual_edge(*phi);
    if (auto* choice = dyn_cast<SelectInst>(&instruction)) return take_usual_arm(*choice);
    const bool is_magnitude = match(&instruction, m_Intrinsic<Intrinsic::abs>());
    if (!is_magnitude && !isa<ICmpInst, MinMaxIntrinsic, BinaryOperator>(instruction)) return {};
    Value* operands[] = {instruction.getOperand(0),
                         is_magnitude ? Constant::getNullValue(instruction.getType()) : instruction.getOperand(1)};
    const std::optional<Known> a = find(operands[0]), b = find(operands[1]);
    if (!a || !b || !a->first->getType()->isIntegerTy() || (a->is_uniform() && b->is_uniform()) || !may_assume_of(*a) ||
        !(b->is_fixed() || may_assume_of(*b)))
      return {};
    if (auto* test = dyn_cast<ICmpInst>(&instruction)) {
      const std::optional<Known> known = compare(test->getPredicate(), *a, *b);
      return known ? std::optional(replace(instruction, *known)) : std::nullopt;
    }
    if (is_magnitude) return take(instruction, operands[0], always(CmpInst::ICMP_SGE, *a, *b));
    if (auto* limit = dyn_cast<MinMaxIntrinsic>(&instruction)) {
      if (a->offsets == b->offsets) return {};
      // Of a coordinate and a bound or its mirror image, the coordinate is the likelier.
      const bool is_first = b->is_uniform() || (!a->is_uniform() && a->offsets.back() > b->offsets.back());
      return take(
          instruction, operands[!is_first],
          always(CmpInst::getNonStrictPredicate(limit->getPredicate()), is_first ? *a : *b, is_first ? *b : *a));
    }
    const auto known = b->is_fixed() && !a->drift[0] ? divide(cast<BinaryOperator>(instruction), *a, *b) : std::nullopt;
    return known ? std::optional(replace(instruction, *known)) : std::nullopt;
  }

  /// That an order holds between every value of `a` and every value of `b`.
  Value* always(CmpInst::Predicate order, const Known& a, const Known& b) {
    const bool is_less = ICmpInst::isLT(order) || ICmpInst::isLE(order), is_signed = CmpInst::isSigned(order);
    Value* holds = in_order(a, is_signed);
    holds = both(holds, in_order(b, is_signed));
    Value* nearest = is_less ? most(a) : least(a);
    return both(holds, builder.CreateICmp(order, nearest, is_less ? least(b) : most(b)));
  }

  std::optional<Known> compare(CmpInst::Predicate predicate, const Known& a, const Known& b) {
    if (a.is_uniform()) return compare(CmpInst::getSwappedPredicate(predicate), b, a);
    Known result{nullptr, Offsets(lanes)};
    result.is_edge_test = a.is_global && a.offsets != b.offsets;
    if (!b.is_fixed() && (a.drift[0] || b.drift[0])) return {};
    if (a.offsets == b.offsets) {
      result.first = builder.CreateICmp(predicate, a.first, b.first);
      result.holds = in_order(a, CmpInst::isSigned(predicate));
      result.holds = both(result.holds, in_order(b, CmpInst::isSigned(predicate)));
    } else if (!ICmpInst::isEquality(predicate)) {
      result.first = always(predicate, a, b);
      result.holds = builder.CreateOr(result.first, always(CmpInst::getInversePredicate(predicate), a, b));
      result.holds = both(result.holds, both(a.holds, b.holds));
    } else if (b.is_fixed()) {
      Value* low = least(a);
      Value* span = builder.CreateSub(most(a), low);
      result.first = builder.getInt1(predicate == CmpInst::ICMP_NE);
      result.holds = both(both(a.holds, b.holds), builder.CreateICmpUGT(builder.CreateSub(b.first, low), span));
    } else {
      return {};
    }
    return result;
  }

  /// How much a value looks like a coordinate that has not been moved back inside an edge.
  int64_t plainness(Value* value) const {
    const std::optional<Known> known = find(value);
    return known && known->is_global && known->is_compact() ? known->offsets.back() : 0;
  }

  std::optional<Known> take_usual_arm(SelectInst& choice) {
    const std::optional<Known> condition = find(choice.getCondition());
    const int64_t if_true = plainness(choice.getTrueValue()), if_false = plainness(choice.getFalseValue());
    if (!condition || !condition->is_edge_test || if_true == if_false || std::max(if_true, if_false) <= 0) return {};
    Value* is_taken = if_true > if_false ? condition->first : builder.CreateNot(condition->first);
    return take(choice, choice.getOperand(if_true > if_false ? 1 : 2), both(condition->holds, is_taken));
  }

  /// That control goes from `top` to `to` by way of `from`, and through tests at which it can be known to. Or null.
  Value* goes_by(BasicBlock* top, BasicBlock* from, BasicBlock* to, bool& meets_edge_test, unsigned depth = 0) {
    auto* branch = dyn_cast<BranchInst>(from->getTerminator());
    if (!branch || depth > 6 || loops_[from] != loops_[top] || (from != top && loops_.isLoopHeader(from)))
      return nullptr;
    Value* goes = builder.getTrue();
    if (branch->isConditional()) {
      const std::optional<Known> condition = find(branch->getCondition());
      if (!condition || !condition->is_fixed()) return nullptr;
      meets_edge_test |= condition->is_edge_test;
      goes = both(condition->holds,
                  branch->getSuccessor(0) == to ? condition->first : builder.CreateNot(condition->first));
    }
    if (from == top) return goes;
    Value* arrives = nullptr;
    for (BasicBlock* before : predecessors(from)) {
      if (Value* way = goes_by(top, before, from, meets_edge_test, depth + 1))
        arrives = arrives ? builder.CreateOr(arrives, way) : way;
    }
    return arrives ? both(arrives, goes) : nullptr;
  }

  std::optional<Known> take_usual_edge(PHINode& phi) {
    const SmallVector<Value*> incoming(phi.incoming_values());
    Value* plainest = *std::ranges::max_element(incoming, {}, [&](Value* value) { return plainness(value); });
    const auto is_rival = [&](Value* other) { return other != plainest && plainness(other) == plainness(plainest); };
    if (plainness(plainest) <= 0 || any_of(incoming, is_rival)) return {};
    if (find(plainest)->drift[0] && !dominators_.dominates(plainest, &phi)) return {};
    BasicBlock* top = dominators_[phi.getParent()]->getIDom()->getBlock();
    bool meets_edge_test = false;
    Value* arrives = nullptr;
    for (BasicBlock* from : phi.blocks()) {
      Value* way = phi.getIncomingValueForBlock(from) == plainest ? goes_by(top, from, phi.getParent(), meets_edge_test)
                                                                  : nullptr;
      if (way) arrives = arrives ? builder.CreateOr(arrives, way) : way;
    }
    return arrives && meets_edge_test ? std::optional(take(phi, plainest, arrives)) : std::nullopt;
  }

  /// A counter that goes up by one, from a start to an end that move alike from lane to lane.
  std::optional<Known> follow_counter(PHINode& counter) {
    constexpr int64_t most_rounds = 1 << 12;
    const Loop& loop = *loops_[counter.getParent()];
    BasicBlock *before = nullptr, *latch = nullptr;
    ICmpInst* test = loop.getLatchCmpInst();
    if (!test || !loop.getIncomingAndBackEdge(before, latch) || !loop.isLoopExiting(latch)) return {};
    Value* next = counter.getIncomingValueForBlock(latch);
    const std::optional<Known> start = find(counter.getIncomingValueForBlock(before)), end = find(test->getOperand(1));
    if (!start || !end || start->drift[0] || end->drift[0] || start->offsets != end->offsets || !start->is_compact() ||
        !match(next, m_Add(m_Specific(&counter), m_One())) ||
        !is_contained({next, cast<Value>(&counter)}, test->getOperand(0)))
      return {};
    const bool repeats_if_true = latch->getTerminator()->getSuccessor(0) == loop.getHeader();
    const CmpInst::Predicate repeats = repeats_if_true ? test->getPredicate() : test->getInversePredicate();
    if (!is_contained({CmpInst::ICMP_NE, CmpInst::ICMP_SLT, CmpInst::ICMP_ULT}, repeats)) return {};

    // The loop is entered only if it has a round to run, or else it is rare enough to leave to the general packet.
    Type* type = counter.getType();
    Value* last = builder.CreateSub(builder.CreateSub(end->first, start->first),
                                    ConstantInt::get(type, test->getOperand(0) == next));
    Known known = *start;
    known.drift = {Constant::getNullValue(type), builder.CreateAdd(last, ConstantInt::get(type, 1))};
    known.reach = most_rounds;
    known.holds =
        both(both(start->holds, end->holds), builder.CreateICmpULT(last, ConstantInt::get(type, most_rounds)));
    if (repeats != CmpInst::ICMP_NE) known.holds = in_order(known, repeats == CmpInst::ICMP_SLT);
    known.drift[1] = last;
    if (known.is_uniform()) return known;

    IRBuilder<> inside(&counter);
    PHINode* round = inside.CreatePHI(type, 2);
    inside.SetInsertPoint(latch->getTerminator());
    round->addIncoming(Constant::getNullValue(type), before);
    round->addIncoming(inside.CreateAdd(round, ConstantInt::get(type, 1), "", true, true), latch);
    latch->getTerminator()->setOperand(
        0, inside.CreateICmp(repeats_if_true ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, round, last));
    inside.SetInsertPoint(loop.getHeader()->getFirstNonPHI());
    has_counted_loop = true;
    return replace(counter, known, inside.CreateAdd(counter.getIncomingValueForBlock(before), round));
  }

  /// Divisions and remainders, and the shifts and masks that stand for them.
  std::optional<Known> divide(BinaryOperator& operation, const Known& moving, const Known& fixed) {
    enum { quotient, remainder, multiple } part = quotient;
    Type* type = operation.getType();
    Value* divisor = fixed.first;
    const APInt* constant = nullptr;
    match(divisor, m_APInt(constant));
    if (operation.isIntDivRem()) {
      if (constant && (constant->isZero() || constant->ugt(INT32_MAX))) return {};
      part = operation.getOpcode() == Instruction::SRem || operation.getOpcode() == Instruction::URem ? remainder
                                                                                                      : quotient;
    } else if (constant && match(&operation, m_Shr(m_Value(), m_Value())) && constant->ult(30)) {
      divisor = ConstantInt::get(type, 1 << constant->getZExtValue());
    } else if (constant && operation.getOpcode() == Instruction::And && !constant->isZero()) {
      // LLVM clears the top bits of a mask when it knows them to be zero in the value.
      const bool is_multiple = constant->isShiftedMask() && !(*constant)[0] && constant->getActiveBits() >= 31;
      if (!is_multiple && (!constant->isMask() || constant->getActiveBits() > 30)) return {};
      if (is_multiple && constant->countr_zero() > 29) return {};
      part = is_multiple ? multiple : remainder;
      divisor = ConstantInt::get(type, 1 << (is_multiple ? constant->countr_zero() : constant->getActiveBits()));
    } else {
      return {};
    }

    Known result{nullptr, Offsets(lanes), both(moving.holds, fixed.holds)};
    result.is_global = moving.is_global;
    auto require = [&](Value* condition) { result.holds = both(result.holds, condition); };
    Value* low = plus(moving, moving.lowest());
    const int64_t span = moving.highest() - moving.lowest();
    require(builder.CreateICmpULT(low, ConstantInt::get(type, INT32_MAX - span)));
    const int64_t known_divisor = isa<ConstantInt>(divisor) ? cast<ConstantInt>(divisor)->getSExtValue() : 0;
    if (known_divisor == 0) {
      require(builder.CreateICmpULT(builder.CreateSub(divisor, ConstantInt::get(type, 1)),
                                    ConstantInt::get(type, INT32_MAX)));
    }
    Value* narrow = builder.CreateBinaryIntrinsic(Intrinsic::umax, builder.CreateTrunc(divisor, builder.getInt32Ty()),
                                                  builder.getInt32(1));
    Value* whole =
        builder.CreateZExt(builder.CreateUDiv(builder.CreateTrunc(moving.first, builder.getInt32Ty()), narrow), type);
    Value* base = builder.CreateMul(whole, divisor);
    Value* rest = builder.CreateSub(moving.first, base);

    int64_t phase = 0;
    const bool repeats = known_divisor > 0 && isPowerOf2_64(known_divisor) && known_divisor <= 2 * span;
    if (repeats) {
      // The pattern is fixed once the first lane's remainder is known.
      phase = moving.at_origin & (known_divisor - 1);
      require(builder.CreateICmpEQ(rest, ConstantInt::get(type, phase)));
    } else if (known_divisor > 0 && known_divisor < 4 * span) {
      return {};
    } else {
      require(builder.CreateICmpSGE(rest, ConstantInt::getSigned(type, -moving.lowest())));
      require(builder.CreateICmpULT(builder.CreateAdd(rest, ConstantInt::get(type, moving.highest())), divisor));
    }
    for (auto [offset, original] : zip(result.offsets, moving.offsets)) {
      const int64_t steps = repeats ? (phase + original) >> Log2_64(known_divisor) : 0;
      offset = part == quotient ? steps : part == multiple ? steps * known_divisor : original - steps * known_divisor;
    }
    result.first = part == quotient ? whole : part == multiple ? base : repeats ? ConstantInt::get(type, phase) : rest;
    if (known_divisor > 0) {
      const int64_t steps = divideFloorSigned(moving.at_origin, known_divisor);
      result.at_origin = part == quotient   ? steps
                         : part == multiple ? steps * known_divisor
                                            : moving.at_origin - steps * known_divisor;
    }
    return result;
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  SetVector<Value*> conditions_;
  SmallVector<std::pair<Instruction*, WeakTrackingVH>> replacements_;
};

}  // namespace

unsigned assume_interior(Function& packet) {
  if (!note_list(packet, Note::fused).empty()) return 0;
  using enum Stock;
  unsigned assumed = 0;
  bool has_counted_loop = false;
  {
    Interior interior(packet);
    assumed = interior.assume();
    has_counted_loop = interior.has_counted_loop;
  }
  if (assumed != 0) run_passes(packet, {instsimplify, early_cse, adce, simplify_cfg});
  if (has_counted_loop)
    run_passes(packet, {reassociate, instsimplify, rotate_and_unroll, instsimplify, early_cse, simplify_cfg});
  return assumed;
}

}  // namespace cruller::jit
