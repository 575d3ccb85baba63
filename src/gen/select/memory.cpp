// jit/gen/merge_accesses.cpp has left loads and stores of 1, 2 or 4 bytes, and aligned ones of several dwords.
#include "gen/select/selector.h"

namespace cruller::gen {
namespace {

/// Private memory lies in the same window as global memory.
Space space_of(const llvm::Value* pointer) {
  const unsigned spir_space = pointer->getType()->getPointerAddressSpace();
  return spir_space == 3 ? Space::local : spir_space == 2 ? Space::constant : Space::global;
}

std::optional<Atomic> atomic_for(llvm::AtomicRMWInst::BinOp operation) {
  using R = llvm::AtomicRMWInst;
  constexpr std::pair<R::BinOp, Atomic> atomics[] = {
      {R::Xchg, Atomic::mov},  {R::Add, Atomic::add},  {R::Sub, Atomic::sub},  {R::And, Atomic::and_},
      {R::Or, Atomic::or_},    {R::Xor, Atomic::xor_}, {R::Max, Atomic::imax}, {R::Min, Atomic::imin},
      {R::UMax, Atomic::umax}, {R::UMin, Atomic::umin}};
  for (const auto& [from, to] : atomics) {
    if (from == operation) return to;
  }
  return {};
}

}  // namespace

Operands Selector::select_load(const llvm::LoadInst& load) {
  const Value* pointer = load.getPointerOperand();
  const unsigned size = layout_.getTypeStoreSize(load.getType());
  const Operands result = size < 4 || load.getAlign() < 4
                              ? Operands{read_bytes(builder_, space_of(pointer), one(pointer), size)}
                              : read_dwords(builder_, space_of(pointer), one(pointer), size / 4);
  if (!load.isSimple()) builder_.last().effect = Effect::writes;
  return result;
}

void Selector::select_store(const llvm::StoreInst& store) {
  const Value* pointer = store.getPointerOperand();
  const Value* value = store.getValueOperand();
  const unsigned size = layout_.getTypeStoreSize(value->getType());
  if (size < 4 || store.getAlign() < 4)
    return write_bytes(builder_, space_of(pointer), one(pointer), slot(value), size);
  write_dwords(builder_, space_of(pointer), one(pointer), parts(value));
}

Operands Selector::select_atomic(const llvm::Instruction& instruction) {
  const Value* pointer = instruction.getOperand(0);
  const Operand operand = one(instruction.getOperand(1));
  const auto send = [&](Atomic operation, const Operands& data) {
    return atomic(builder_, space_of(pointer), operation, one(pointer), data, !instruction.use_empty());
  };
  if (layout_.getTypeStoreSize(instruction.getOperand(1)->getType()) != 4) unsupported(instruction);
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  if (!update) {
    const Operand old = send(Atomic::compare_write, {operand, one(instruction.getOperand(2))});
    return {old, builder_.mask({{{Condition::z, old, builder_.with_sign(operand, false)}}})};
  }
  const auto operation = atomic_for(update->getOperation());
  if (!operation) unsupported(instruction);
  if ((operation == Atomic::add || operation == Atomic::sub) && (operand.is(1) || operand.is(~0U))) {
    return {send((operation == Atomic::add) == operand.is(1) ? Atomic::inc : Atomic::dec, {})};
  }
  return {send(*operation, {operand})};
}

}  // namespace cruller::gen
