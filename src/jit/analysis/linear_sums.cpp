#include "jit/analysis/linear_sums.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/ir/address_spaces.h"
#include "jit/ir/module_flags.h"

namespace cruller::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

std::optional<LinearSum> linear_sum(Value* value, const DataLayout& layout) {
  Type* type = value->getType();
  if (!type->isIntOrPtrTy() || type->getScalarSizeInBits() > 64) return {};
  Value *a = nullptr, *b = nullptr;
  const APInt* constant = nullptr;
  if (match(value, m_AddLike(m_Value(a), m_Value(b)))) return LinearSum{{{a, 1}, {b, 1}}};
  if (match(value, m_Sub(m_Value(a), m_Value(b)))) return LinearSum{{{a, 1}, {b, -1}}};
  if (match(value, m_Not(m_Value(a)))) return LinearSum{{{a, -1}}, -1};
  if (match(value, m_Mul(m_Value(a), m_APInt(constant)))) return LinearSum{{{a, constant->getSExtValue()}}};
  if (match(value, m_Shl(m_Value(a), m_APInt(constant))) && constant->ult(type->getIntegerBitWidth()))
    return LinearSum{{{a, static_cast<int64_t>(uint64_t{1} << constant->getZExtValue())}}};
  if (isa<TruncInst, FreezeInst, AddrSpaceCastOperator>(value))
    return LinearSum{{{cast<User>(value)->getOperand(0), 1}}};
  auto* step = dyn_cast<GEPOperator>(value);
  if (!step) return {};
  MapVector<Value*, APInt> indices;
  APInt fixed(layout.getIndexTypeSizeInBits(type), 0);
  if (!step->collectOffset(layout, fixed.getBitWidth(), indices, fixed)) return {};
  LinearSum sum{{{step->getPointerOperand(), 1}}, fixed.getSExtValue()};
  for (const auto& [index, scale] : indices) sum.terms.emplace_back(index, scale.getSExtValue());
  return sum;
}

bool may_reach_far(const Value* pointer) {
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  const auto* instruction = dyn_cast<Instruction>(pointer);
  const auto* argument = dyn_cast<Argument>(pointer);
  const Function* function = instruction ? instruction->getFunction() : argument ? argument->getParent() : nullptr;
  return function && space != private_space && space != local_space &&
         has_flag(*function->getParent(), large_buffers_flag);
}

Value* anchor_of(Value* pointer) {
  if (may_reach_far(pointer)) return nullptr;
  // Private memory may hold what the optimiser made. Other memory has only what the host and the program put there.
  if (auto* load = dyn_cast<LoadInst>(getUnderlyingObject(pointer, 0)))
    return load->getPointerAddressSpace() == private_space ? nullptr : load;
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return objects.size() == 1 && isa<Argument, GlobalVariable>(objects[0]) ? const_cast<Value*>(objects[0]) : nullptr;
}

}  // namespace cruller::jit
