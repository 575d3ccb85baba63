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
  const Value* value = instruction.getOperand(1);
  const Operands operand = parts(value);
  const uint64_t size = layout_.getTypeStoreSize(value->getType());
  if (size != 4 && size != 8) unsupported(instruction);
  const auto send = [&](Atomic operation, const Operands& data) {
    const bool returns = !instruction.use_empty();
    return size == 8 ? wide_atomic(builder_, operation, one(pointer), data, returns)
                     : Operands{atomic(builder_, space_of(pointer), operation, one(pointer), data, returns)};
  };
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  if (!update) {
    Operands data = operand;
    llvm::append_range(data, parts(instruction.getOperand(2)));
    Operands result = send(Atomic::compare_write, data);
    Test matched;
    for (size_t i = 0; i < operand.size(); ++i)
      matched.comparisons.push_back({Condition::z, result[i], builder_.with_sign(operand[i], false)});
    result.push_back(builder_.mask(matched));
    return result;
  }
  const auto operation = atomic_for(update->getOperation());
  if (!operation) unsupported(instruction);
  const bool adds = operation == Atomic::add;
  if (size == 4 && (adds || operation == Atomic::sub) && (operand[0].is(1) || operand[0].is(~0U)))
    return send(adds == operand[0].is(1) ? Atomic::inc : Atomic::dec, {});
  return send(*operation, operand);
}

}  // namespace cruller::gen
