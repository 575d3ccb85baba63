// Integers of more than 32 bits, as dwords. Only some chips have 64-bit types, and most such values are addresses,
// whose high dword is never used.
#include <llvm/Analysis/ValueTracking.h>

#include "gen/select/selector.h"

namespace cruller::gen {

Operands Selector::shift_wide(Opcode opcode, const Operands& value, const Operand& count) {
  const int size = static_cast<int>(value.size());
  const bool left = opcode == Opcode::shl;
  const Operand fill = opcode == Opcode::asr ? builder_.shift(Opcode::asr, value.back(), immediate(31)) : immediate(0);
  const auto dword_at = [&](int i) { return i < 0 ? immediate(0) : i < size ? value[i] : fill; };
  // What enters a dword from its neighbour. Two steps make a count of 0 right.
  const auto carried = [&](const Operand& neighbour) {
    const Opcode across = left ? Opcode::shr : Opcode::shl;
    if (count.is_immediate())
      return count.value % 32 ? builder_.shift(across, neighbour, immediate(32 - count.value % 32)) : immediate(0);
    if (neighbour.is(0)) return neighbour;
    const Operand once = builder_.shift(across, neighbour, immediate(1));
    return builder_.shift(across, once, builder_.logic(Opcode::xor_, count, immediate(31)));
  };
  Operands within;  // Shifted by the count's low five bits.
  for (int i = 0; i < size; ++i) {
    const bool is_end = i == (left ? 0 : size - 1);
    const Operand own = builder_.shift(is_end || left ? opcode : Opcode::shr, value[i], count);
    within.push_back(is_end ? own : builder_.logic(Opcode::or_, own, carried(dword_at(left ? i - 1 : i + 1))));
  }
  const auto moved = [&](const Operands& from, int i, int dwords) {
    const int source = left ? i - dwords : i + dwords;
    return source >= 0 && source < size ? from[source] : fill;
  };
  Operands result = within;
  if (count.is_immediate()) {
    for (int i = 0; i < size; ++i) result[i] = moved(within, i, static_cast<int>(count.value / 32));
    return result;
  }
  for (int dwords = 1; dwords < size; dwords *= 2, within = result) {
    const Test far{
        {{Condition::nz, builder_.logic(Opcode::and_, count, immediate(32 * dwords)), immediate(0, Type::d)}}};
    for (int i = 0; i < size; ++i) result[i] = builder_.select(far, moved(within, i, dwords), within[i]);
  }
  return result;
}

Operand Selector::below(const Operand& x, const Operand& y) {
  if (y.is(0) || x == y) return immediate(0);
  const Operand first = builder_.with_sign(x, false);
  return builder_.mask({{{Condition::l, first, builder_.with_sign(y, false)}}});
}

Operands Selector::add_wide(const Operands& a, const Operands& b) {
  Operands sum;
  Operand carry = immediate(0);
  for (size_t i = 0; i < a.size(); ++i) {
    const Operand partial = builder_.add(a[i], b[i]);
    sum.push_back(builder_.subtract(partial, carry));
    if (i + 1 == a.size()) break;
    const Operand own = below(partial, a[i]);
    carry = carry.is(0) ? own : builder_.logic(Opcode::or_, own, below(sum[i], partial));
  }
  return sum;
}

Operands Selector::subtract_wide(const Operands& a, const Operands& b) {
  Operands difference;
  Operand borrow = immediate(0);
  for (size_t i = 0; i < a.size(); ++i) {
    const Operand own = i + 1 == a.size() ? immediate(0) : below(a[i], b[i]);
    const Operand partial = builder_.subtract(a[i], b[i]);
    difference.push_back(builder_.add(partial, borrow));
    if (i + 1 == a.size()) break;
    borrow = borrow.is(0) ? own : builder_.logic(Opcode::or_, own, below(partial, difference[i]));
  }
  return difference;
}

Operands Selector::multiply_wide(const Operands& a, const Operands& b) {
  Operands product(a.size(), immediate(0));
  for (size_t i = 0; i < a.size(); ++i) {
    Operands lows(a.size(), immediate(0));
    Operands highs = lows;
    for (size_t j = 0; i + j < a.size(); ++j) {
      lows[i + j] = builder_.multiply(a[i], b[j]);
      if (i + j + 1 < a.size()) highs[i + j + 1] = builder_.multiply_high(a[i], b[j], false);
    }
    product = add_wide(add_wide(product, lows), highs);
  }
  return product;
}

Operands Selector::select_wide(const llvm::BinaryOperator& operation) {
  using I = llvm::Instruction;
  const Value* left = operation.getOperand(0);
  const Value* right = operation.getOperand(1);
  const Operands a = extended(left, operation.getOpcode() == I::AShr);
  const Operands b = extended(right, false);
  const auto each = [&](Opcode opcode) {
    Operands result;
    for (size_t i = 0; i < a.size(); ++i) result.push_back(builder_.logic(opcode, a[i], b[i]));
    return result;
  };
  switch (operation.getOpcode()) {
    case I::And: return each(Opcode::and_);
    case I::Or: return each(Opcode::or_);
    case I::Xor: return each(Opcode::xor_);
    case I::Shl: return shift_wide(Opcode::shl, a, b[0]);
    case I::LShr: return shift_wide(Opcode::shr, a, b[0]);
    case I::AShr: return shift_wide(Opcode::asr, a, b[0]);
    default: break;
  }
  if (operation.getOpcode() == I::Add) return add_wide(a, b);
  if (operation.getOpcode() == I::Sub) return subtract_wide(a, b);
  if (operation.getOpcode() != I::Mul) unsupported(operation);
  if (a.size() > 2) return multiply_wide(a, b);
  const Operand low = builder_.multiply(factor(left), factor(right));
  const auto is_extended_dword = [&](const Value* value) {
    return llvm::ComputeMaxSignificantBits(value, layout_) <= 32;
  };
  if (is_extended_dword(left) && is_extended_dword(right)) return {low, builder_.multiply_high(a[0], b[0], true)};
  Operand high = builder_.multiply_high(a[0], b[0], false);
  high = builder_.add(high, builder_.multiply(a[0], b[1]));
  return {low, builder_.add(high, builder_.multiply(a[1], b[0]))};
}

}  // namespace cruller::gen
