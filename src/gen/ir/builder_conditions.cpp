// The members of Builder that compare and choose.
#include <algorithm>

#include "gen/ir/builder.h"

namespace cruller::gen {
namespace {

Condition mirrored(Condition condition) {
  using enum Condition;
  return std::array{none, z, nz, l, le, g, ge}[static_cast<int>(condition)];
}

}  // namespace

bool Test::is_scalar() const {
  return std::ranges::all_of(comparisons, [](const Comparison& one) { return one.a.is_scalar() && one.b.is_scalar(); });
}

void Builder::compare(Comparison comparison, const Operand& destination, bool varying, Predicate predicate) {
  auto& [condition, a, b, widens] = comparison;
  if (a.is_immediate() && !b.is_immediate()) {
    std::swap(a, b);
    condition = mirrored(condition);
  }
  a = in_register(a);
  if (is_narrow(a) && is_narrow(b) && (destination.is_register() || is_signed(a.type) != is_signed(b.type)))
    a = dword(a);
  write(Opcode::cmp, destination.as(is_float(a.type) ? a.type : Type::d).strided(varying ? 4 : 0), a, b);
  last().condition = condition;
  last().predicate = predicate;
  last().flag = !varying;
}

void Builder::predicate(Instruction& user, const Test& test, bool varying) {
  // A predicated `cmp` leaves the flag alone in the lanes that it skips.
  for (const Comparison& one : test.comparisons) {
    compare(one, {}, varying,
            &one == test.comparisons.data() ? Predicate::none
            : one.widens                    ? Predicate::clear
                                            : Predicate::set);
  }
  user.predicate = test.inverted ? Predicate::clear : Predicate::set;
  user.flag = !varying;
}

Operand Builder::mask(const Test& test) {
  if (test.comparisons.size() > 1 || test.inverted || test.comparisons[0].a.type == Type::df)
    return select(test, immediate(~0U), immediate(0));
  const Operand result = new_value(!test.is_scalar(), Type::d);
  compare(test.comparisons[0], result, !test.is_scalar(), Predicate::none);
  return result;
}

Operand Builder::select(const Test& test, Operand a, Operand b) {
  if (a == b) return a;
  const bool varying = !test.is_scalar() || !a.is_scalar() || !b.is_scalar();
  const bool swapped = a.is_immediate();
  if (swapped) std::swap(a, b);
  const bool as_float = (a.type == Type::f && a.has_modifier()) || (b.type == Type::f && b.has_modifier());
  if (as_float) {
    a = (is_narrow(a) ? dword(a) : a).as(Type::f);
    b = (is_narrow(b) ? dword(b) : b).as(Type::f);
  } else {
    a = with_sign(a, true);
    b = with_sign(b, true);
    if (is_narrow(a) && is_narrow(b) && is_signed(a.type) != is_signed(b.type)) a = dword(a).as(Type::d);
  }
  const Operand result = new_value(varying, as_float ? Type::f : Type::d);
  Instruction choice{.opcode = Opcode::sel,
                     .lanes = static_cast<uint8_t>(varying ? lanes() : 1),
                     .no_mask = !varying,
                     .destination = result,
                     .sources = {in_register(a), b}};
  predicate(choice, {test.comparisons, test.inverted != swapped}, varying);
  append(choice);
  return result;
}

}  // namespace cruller::gen
