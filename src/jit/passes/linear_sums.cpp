#include "jit/passes/linear_sums.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/passes/address_spaces.h"

namespace cruller::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

std::optional<SmallVector<std::pair<Value*, int64_t>, 2>> linear_terms(Instruction& instruction) {
  using Terms = SmallVector<std::pair<Value*, int64_t>, 2>;
  Type* type = instruction.getType();
  if (!type->isIntOrPtrTy() || type->getScalarSizeInBits() > 64) return {};
  Value *a = nullptr, *b = nullptr;
  const APInt* constant = nullptr;
  if (match(&instruction, m_AddLike(m_Value(a), m_Value(b)))) return Terms{{a, 1}, {b, 1}};
  if (match(&instruction, m_Sub(m_Value(a), m_Value(b)))) return Terms{{a, 1}, {b, -1}};
  if (match(&instruction, m_Not(m_Value(a)))) return Terms{{a, -1}};
  if (match(&instruction, m_Mul(m_Value(a), m_APInt(constant)))) return Terms{{a, constant->getSExtValue()}};
  if (match(&instruction, m_Shl(m_Value(a), m_APInt(constant))) && constant->ult(type->getIntegerBitWidth())) {
    return Terms{{a, static_cast<int64_t>(uint64_t{1} << constant->getZExtValue())}};
  }
  if (isa<TruncInst, FreezeInst, AddrSpaceCastInst>(instruction)) return Terms{{instruction.getOperand(0), 1}};
  auto* step = dyn_cast<GEPOperator>(&instruction);
  MapVector<Value*, APInt> indices;
  APInt fixed(64, 0);
  if (!step || !step->collectOffset(instruction.getDataLayout(), 64, indices, fixed)) return {};
  Terms terms = {{step->getPointerOperand(), 1}};
  for (const auto& [index, scale] : indices) terms.emplace_back(index, scale.getSExtValue());
  return terms;
}

void SplitAddress::add(Value* value, uint32_t factor, unsigned depth) {
  auto is_wide = [](Value* integer) {
    return integer->getType()->isPointerTy() || integer->getType()->getScalarSizeInBits() >= 32;
  };
  if (auto* number = dyn_cast<ConstantInt>(value); number && is_wide(number)) {
    constant += number->getValue().getLoBits(32).getZExtValue() * factor;
    return;
  }
  auto* instruction = depth < 24 && is_wide(value) ? dyn_cast<Instruction>(value) : nullptr;
  if (instruction && isa<SExtInst, ZExtInst>(value) && is_wide(instruction->getOperand(0)))
    return add(instruction->getOperand(0), factor, depth + 1);
  const auto terms = instruction && !isa<FreezeInst>(value) ? linear_terms(*instruction) : std::nullopt;
  if (!terms) {
    unknowns[value] += factor;
    return;
  }
  for (const auto& [term, scale] : *terms) add(term, factor * scale, depth + 1);
  if (instruction->getOpcode() == Instruction::Xor) constant -= factor;
  if (auto* step = dyn_cast<GEPOperator>(value)) {
    MapVector<Value*, APInt> indices;
    APInt fixed(64, 0);
    step->collectOffset(instruction->getDataLayout(), 64, indices, fixed);
    constant += fixed.getZExtValue() * factor;
  }
}

Value* anchor_of(Value* pointer) {
  // Private memory may hold what the optimiser made. Other memory has only what the host and the program put there.
  if (auto* load = dyn_cast<LoadInst>(getUnderlyingObject(pointer, 0)))
    return load->getPointerAddressSpace() == private_space ? nullptr : load;
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return objects.size() == 1 && isa<Argument, GlobalVariable>(objects[0]) ? const_cast<Value*>(objects[0]) : nullptr;
}

}  // namespace cruller::jit
