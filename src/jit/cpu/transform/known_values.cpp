#include "jit/cpu/transform/known_values.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/analysis/linear_sums.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/calls.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"

namespace cruller::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr int64_t furthest_drift = 1 << 24;

bool Known::is_compact() const {
  return first->getType()->getScalarSizeInBits() >= 32 && lowest() > -(1 << 20) && highest() < (1 << 20);
}

KnownValues::KnownValues(Function& packet)
    : packet(packet), lanes(note(packet, Note::lanes)), builder(&packet.front().front()) {}

Known KnownValues::fixed(Value* value) const {
  auto* constant = dyn_cast<ConstantInt>(value);
  Known known{value, Offsets(lanes), ConstantInt::getTrue(value->getContext()),
              constant && constant->getBitWidth() <= 64 ? constant->getSExtValue() : 0};
  known.is_global = value == param(packet, Param::global_id) || value == param(packet, Param::group_id);
  return known;
}

std::optional<Known> KnownValues::find(Value* value) const {
  if (isa<UndefValue>(value)) return {};
  if (!isa<Instruction>(value)) return fixed(value);
  const auto found = known_.find(value);
  return found == known_.end() ? std::nullopt : std::optional(found->second);
}

Value* KnownValues::both(Value* a, Value* b) {
  return a == b || match(b, m_One()) ? a : match(a, m_One()) ? b : builder.CreateAnd(a, b);
}

Value* KnownValues::plus(const Known& known, int64_t offset) {
  return offset == 0 ? known.first
                     : builder.CreateAdd(known.first, ConstantInt::getSigned(known.first->getType(), offset));
}

Value* KnownValues::end(const Known& known, unsigned which) {
  Value* value = plus(known, which == 0 ? known.lowest() : known.highest());
  return known.drift[which] ? builder.CreateAdd(value, known.drift[which]) : value;
}

Value* KnownValues::in_order(const Known& known, bool is_signed) {
  if (known.is_fixed()) return known.holds;
  Value* low = least(known);
  return both(known.holds, builder.CreateICmp(is_signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, low, most(known)));
}

bool KnownValues::add_drift(Known& sum, const Known& term, int64_t factor, Type* type) {
  if (!term.drift[0]) return true;
  if (factor > furthest_drift || factor < -furthest_drift || type->getIntegerBitWidth() < 32) return false;
  sum.reach += term.reach * std::abs(factor);
  for (unsigned which = 0; which < 2; ++which) {
    Value* part = builder.CreateMul(builder.CreateSExtOrTrunc(term.drift[which != (factor < 0)], type),
                                    ConstantInt::getSigned(type, factor));
    sum.drift[which] = sum.drift[which] ? builder.CreateAdd(sum.drift[which], part) : part;
  }
  return sum.reach <= furthest_drift;
}

bool KnownValues::can_run_first(Instruction& instruction) const {
  auto* load = dyn_cast<LoadInst>(&instruction);
  if (load && getUnderlyingObject(load->getPointerOperand()) == param(packet, Param::state)) return true;
  // LLVM drops the metadata from a load that it moves out of a loop.
  if (load && !load->hasMetadata(LLVMContext::MD_invariant_load) && load->getPointerAddressSpace() != constant_space)
    return false;
  return isSafeToSpeculativelyExecute(&instruction);
}

std::optional<Known> KnownValues::derive(Instruction& instruction) {
  Type* type = instruction.getType();
  if (is_call_to(instruction, lane_name))
    return Known{Constant::getNullValue(type), offsets_given_by(instruction), builder.getTrue()};
  SmallVector<Known, 3> operands;
  Known result{nullptr, Offsets(lanes), builder.getTrue()};
  for (Value* operand : instruction.operands()) {
    std::optional<Known> known = find(operand);
    if (!known) return {};
    operands.push_back(std::move(*known));
  }
  const auto sum = type->isIntegerTy() ? linear_sum(instruction) : std::nullopt;
  const bool chooses_alike = isa<SelectInst>(instruction) && operands[0].is_fixed() && !operands[1].drift[0] &&
                             !operands[2].drift[0] && operands[1].offsets == operands[2].offsets;
  if (sum) {
    result.at_origin = sum->constant;
    for (const auto& [value, factor] : sum->terms) {
      const Known term = *find(value);
      add_scaled(result.offsets, term.offsets, factor, type);
      result.at_origin += static_cast<uint64_t>(term.at_origin) * factor;
      if (!add_drift(result, term, factor, type)) return {};
    }
  } else if (isa<SExtInst, ZExtInst>(instruction) && operands[0].is_compact()) {
    result.offsets = operands[0].offsets;
    result.at_origin = operands[0].at_origin;
    result.holds = in_order(operands[0], isa<SExtInst>(instruction));
    add_drift(result, operands[0], 1, type);
  } else if (chooses_alike) {
    result.offsets = operands[1].offsets;
  } else if (!all_of(operands, std::mem_fn(&Known::is_fixed)) || !can_run_first(instruction)) {
    return {};
  }
  if (type->isIntegerTy(1) && !result.is_uniform()) return {};
  for (const Known& operand : operands) {
    result.holds = both(result.holds, operand.holds);
    result.is_global |= operand.is_global;
    result.is_edge_test |= operand.is_edge_test && type->isIntegerTy(1);
  }

  if (sum && instruction.getOpcode() == Instruction::Or) {
    result.first = builder.CreateAdd(operands[0].first, operands[1].first);
    return result;
  }
  Instruction* copy = instruction.clone();
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndMetadata();
  for (auto [use, operand] : zip(copy->operands(), operands)) use.set(operand.first);
  result.first = builder.Insert(copy);
  // It now runs whether or not any work-item would run it, and poison must not reach the branch on the requirement.
  if (!isa<LoadInst>(copy) && canCreatePoison(cast<Operator>(copy))) result.first = builder.CreateFreeze(copy);
  return result;
}

}  // namespace cruller::jit
