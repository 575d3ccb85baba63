#include "jit/cpu/aarch64/registers.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "jit/ir/vectors.h"

namespace cruller::jit::neon {

using namespace llvm;

unsigned elements_in_register(Type* vector) {
  const unsigned bits = vector->getScalarSizeInBits(), total = bits * element_count(vector);
  if (!vector->isVectorTy() || !is_contained({8U, 16U, 32U, 64U}, bits)) return 0;
  if (total % register_bits == 0) return register_bits / bits;
  return total == register_bits / 2 && bits < 64 ? total / bits : 0;
}

Run origin_of(Run run, unsigned count) {
  while (auto* shuffle = dyn_cast<ShuffleVectorInst>(run.vector)) {
    const ArrayRef<int> mask = shuffle->getShuffleMask().slice(run.first, count);
    const unsigned width = element_count(shuffle->getOperand(0)->getType());
    if (mask[0] < 0 || !equal(mask, createSequentialMask(mask[0], count, 0)) || mask[0] / width != mask.back() / width)
      break;
    run = {shuffle->getOperand(mask[0] / width), mask[0] % width};
  }
  return run;
}

Value* slice(IRBuilder<>& builder, Run run, unsigned count) {
  const auto [vector, first] = origin_of(run, count);
  if (element_count(vector->getType()) == count) return vector;
  return builder.CreateShuffleVector(vector, createSequentialMask(first, count, 0));
}

SmallVector<Value*> registers_behind(Value* vector) {
  SmallVector<Value*> registers;
  const unsigned count = elements_in_register(vector->getType());
  for (unsigned first = 0; count != 0 && first < element_count(vector->getType()); first += count) {
    registers.push_back(origin_of({vector, first}, count).vector);
    if (element_count(registers.back()->getType()) != count) return {};
  }
  return registers;
}

Value* join(IRBuilder<>& builder, ArrayRef<Value*> parts) {
  return parts.size() == 1 ? parts[0] : concatenateVectors(builder, parts);
}

std::optional<Strand> as_strand(Value* value) {
  auto* shuffle = dyn_cast<ShuffleVectorInst>(value);
  if (!shuffle) return std::nullopt;
  const ArrayRef<int> mask = shuffle->getShuffleMask();
  const unsigned width = element_count(shuffle->getOperand(0)->getType()), stride = width / mask.size();
  if (stride < 2 || stride * mask.size() != width || unsigned(mask[0]) >= stride ||
      !equal(mask, createStrideMask(mask[0], stride, mask.size())))
    return std::nullopt;
  return Strand{shuffle->getOperand(0), unsigned(mask[0]), stride};
}

SmallVector<Value*> terms_of(Value* sum) {
  SmallVector<Value*> terms;
  for (SmallVector<Value*> pending = {sum}; !pending.empty();) {
    Value* value = pending.pop_back_val();
    auto* addition = dyn_cast<BinaryOperator>(value);
    if (addition && addition->getOpcode() == Instruction::Add &&
        (value == sum || (value->hasOneUse() && addition->getParent() == cast<Instruction>(sum)->getParent()))) {
      append_range(pending, addition->operands());
    } else {
      terms.push_back(value);
    }
  }
  return terms;
}

unsigned rewrite_each(Function& function, function_ref<Value*(IRBuilder<>&, Instruction&)> rewrite) {
  SmallVector<WeakVH> candidates;
  for (Instruction& instruction : instructions(function)) {
    if (instruction.getType()->isVectorTy()) candidates.push_back(&instruction);
  }
  unsigned count = 0;
  for (const WeakVH& candidate : reverse(candidates)) {
    auto* instruction = cast_or_null<Instruction>(candidate);
    if (!instruction) continue;
    IRBuilder<> builder(instruction);
    if (Value* better = rewrite(builder, *instruction)) {
      instruction->replaceAllUsesWith(better);
      RecursivelyDeleteTriviallyDeadInstructions(instruction);
      ++count;
    }
  }
  return count;
}

}  // namespace cruller::jit::neon
