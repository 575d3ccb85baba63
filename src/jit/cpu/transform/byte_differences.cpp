#include "jit/cpu/transform/byte_differences.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/cpu/primitives/names.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr unsigned bytes_summed = 8;

/// The two bytes of which `term` is the absolute difference, widened.
bool match_difference(Value* term, Value*& a, Value*& b) {
  return (match(term, m_ZExt(m_Sub(m_UMax(m_Value(a), m_Value(b)), m_c_UMin(m_Deferred(a), m_Deferred(b))))) ||
          match(term, m_ZExtOrSelf(m_Intrinsic<Intrinsic::abs>(m_Sub(m_ZExt(m_Value(a)), m_ZExt(m_Value(b))))))) &&
         a->getType()->isIntegerTy(8) && b->getType()->isIntegerTy(8);
}

bool is_inner_addition(Value* value) {
  auto* addition = dyn_cast<BinaryOperator>(value);
  if (!addition || addition->getOpcode() != Instruction::Add || !addition->hasOneUse()) return false;
  auto* user = cast<Instruction>(addition->user_back());
  return user->getOpcode() == Instruction::Add && user->getParent() == addition->getParent();
}

unsigned rewrite_sum(Instruction& root) {
  struct Pairs {
    SmallVector<int> elements;
    SmallVector<Value*> terms;
  };
  MapVector<std::pair<Value*, Value*>, Pairs> by_source;
  SmallVector<Value*> others, pending(root.operands());
  while (!pending.empty()) {
    Value* term = pending.pop_back_val();
    Value *a = nullptr, *b = nullptr, *from_a = nullptr, *from_b = nullptr;
    uint64_t i = 0, j = 0;
    if (is_inner_addition(term)) {
      append_range(pending, cast<User>(term)->operands());
    } else if (match_difference(term, a, b) && match(a, m_ExtractElt(m_Value(from_a), m_ConstantInt(i))) &&
               match(b, m_ExtractElt(m_Value(from_b), m_ConstantInt(j))) && i == j &&
               i < element_count(from_a->getType()) && from_a->getType() == from_b->getType()) {
      Pairs& pairs = by_source[{from_a, from_b}];
      pairs.elements.push_back(i);
      pairs.terms.push_back(term);
    } else {
      others.push_back(term);
    }
  }
  IRBuilder<> builder(&root);
  Value* total = nullptr;
  unsigned found = 0;
  for (auto& [sources, pairs] : by_source) {
    if (pairs.terms.size() < bytes_summed / 2) {
      append_range(others, pairs.terms);
      continue;
    }
    sort(pairs.elements);
    Type* type = sources.first->getType();
    pairs.elements.resize(alignTo(pairs.elements.size(), bytes_summed), element_count(type));  // Padded with zeros.
    for (size_t at = 0; at < pairs.elements.size(); at += bytes_summed, ++found) {
      auto eight = [&](Value* source) {
        return builder.CreateShuffleVector(source, Constant::getNullValue(type),
                                           ArrayRef(pairs.elements).slice(at, bytes_summed));
      };
      Value* operands[] = {eight(sources.first), eight(sources.second)};
      FunctionCallee sum = root.getModule()->getOrInsertFunction(byte_differences_name, builder.getInt64Ty(),
                                                                 operands[0]->getType(), operands[0]->getType());
      Value* part = builder.CreateCall(sum, operands);
      total = total ? builder.CreateAdd(total, part) : part;
    }
  }
  if (!total) return 0;
  total = builder.CreateZExtOrTrunc(total, root.getType());
  for (Value* term : others) total = builder.CreateAdd(total, term);
  root.replaceAllUsesWith(total);
  return found;
}

}  // namespace

unsigned find_byte_differences(Function& region) {
  SmallVector<Instruction*> roots;
  for (Instruction& instruction : instructions(region)) {
    if (instruction.getOpcode() == Instruction::Add && instruction.getType()->isIntegerTy() &&
        !is_inner_addition(&instruction))
      roots.push_back(&instruction);
  }
  unsigned found = 0;
  for (Instruction* root : roots) found += rewrite_sum(*root);
  return found;
}

}  // namespace cruller::jit
