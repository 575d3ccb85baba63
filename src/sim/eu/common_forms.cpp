// The commonest instructions again, each as one short loop over dwords, for the simulator's speed. arithmetic.cpp is
// the definition, and tests/sim/common_forms_test.cpp holds these to it.
#include <functional>
#include <span>

#include "sim/eu/operands.h"

namespace cruller::sim {
namespace {

template <unsigned count>
using Dwords = std::array<uint32_t, count>;

/// Narrower integers are extended, and floats keep their bits.
template <unsigned count>
[[gnu::always_inline]] inline Dwords<count> read_dwords(const Thread& thread, const Operand& from) {
  const uint8_t* origin = from.file == File::immediate ? from.immediate.data() : &thread.registers[from.origin];
  Dwords<count> lanes;
  const auto read = [&]<class Stored>(Stored) __attribute__((always_inline)) {
    // NOLINTBEGIN(bugprone-signed-char-misuse): the type `b` is a signed byte.
    if (count == 1 || from.scalar) {
      lanes.fill(load<Stored>(origin));
    } else if (from.packed) {
      for (unsigned i = 0; i < count; ++i) lanes[i] = load<Stored>(origin + i * sizeof(Stored));
    } else {
      for (unsigned i = 0; i < count; ++i) lanes[i] = load<Stored>(origin + from.offsets[i]);
    }
    // NOLINTEND(bugprone-signed-char-misuse)
  };
  if (from.type <= Type::d || from.type == Type::f) [[likely]] {
    read(uint32_t{});
  } else if (from.type <= Type::w) {
    from.type == Type::w ? read(int16_t{}) : read(uint16_t{});
  } else {
    from.type == Type::b ? read(int8_t{}) : read(uint8_t{});
  }
  return lanes;
}

/// T is what `Function` takes, as the bits of a dword.
template <class T, class Function, unsigned count>
[[gnu::always_inline]] inline auto apply(const Thread& thread, const Instruction& in) {
  const Dwords<count> a = read_dwords<count>(thread, in.sources[0]);
  if constexpr (std::is_invocable_v<Function, T, T>) {
    const Dwords<count> b = read_dwords<count>(thread, in.sources[1]);
    return [a, b](unsigned i) { return Function()(std::bit_cast<T>(a[i]), std::bit_cast<T>(b[i])); };
  } else {
    return [a](unsigned i) { return Function()(std::bit_cast<T>(a[i])); };
  }
}

template <class T, class Function, unsigned count>
void compute(Thread& thread, const Instruction& in, const Chip&) {
  const auto lane = apply<T, Function, count>(thread, in);
  Dwords<count> result;
  for (unsigned i = 0; i < count; ++i) result[i] = std::bit_cast<uint32_t>(lane(i));
  uint8_t* to = thread.at(in.destination.origin);
  uint32_t enabled = thread.execution_mask(in) & thread.predicate(in);
  if (enabled == low_mask(count)) return store(to, result);
  for (; enabled; enabled &= enabled - 1) store(to + 4 * std::countr_zero(enabled), result[std::countr_zero(enabled)]);
}

template <class T, class Function, unsigned count>
void compare(Thread& thread, const Instruction& in, const Chip&) {
  const auto lane = apply<T, Function, count>(thread, in);
  uint32_t mask = 0;
  for (unsigned i = 0; i < count; ++i) mask |= uint32_t{lane(i)} << i;
  thread.set_flags(in, thread.execution_mask(in) & thread.predicate(in), mask);
}

/// By the base-two logarithm of ExecSize.
using Widths = std::array<Executor, 5>;

template <class T, class Function>
constexpr Widths computing = {compute<T, Function, 1>, compute<T, Function, 2>, compute<T, Function, 4>,
                              compute<T, Function, 8>, compute<T, Function, 16>};
template <class T, class Function>
constexpr Widths comparing = {compare<T, Function, 1>, nullptr, nullptr, compare<T, Function, 8>,
                              compare<T, Function, 16>};

using ShiftLeft = decltype([](uint32_t a, uint32_t b) { return a << (b & 31); });
template <class T>
struct ShiftRight {
  T operator()(T a, T b) const { return a >> (b & 31); }
};
using Copy = decltype([](auto a) { return a; });

constexpr std::pair<Opcode, Widths> integer_forms[] = {
    {Opcode::mov, computing<uint32_t, Copy>},
    {Opcode::and_, computing<uint32_t, std::bit_and<>>},
    {Opcode::or_, computing<uint32_t, std::bit_or<>>},
    {Opcode::xor_, computing<uint32_t, std::bit_xor<>>},
    {Opcode::shl, computing<uint32_t, ShiftLeft>},
    {Opcode::shr, computing<uint32_t, ShiftRight<uint32_t>>},
    {Opcode::asr, computing<int32_t, ShiftRight<int32_t>>},
    {Opcode::add, computing<uint32_t, std::plus<>>},
    {Opcode::mul, computing<uint32_t, std::multiplies<>>},
};
constexpr std::pair<Opcode, Widths> float_forms[] = {
    {Opcode::add, computing<float, std::plus<>>},
    {Opcode::mul, computing<float, std::multiplies<>>},
};
template <class T>
constexpr std::pair<Condition, Widths> comparisons[] = {
    {Condition::z, comparing<T, std::equal_to<>>}, {Condition::nz, comparing<T, std::not_equal_to<>>},
    {Condition::g, comparing<T, std::greater<>>},  {Condition::ge, comparing<T, std::greater_equal<>>},
    {Condition::l, comparing<T, std::less<>>},     {Condition::le, comparing<T, std::less_equal<>>},
};

template <class Key, size_t size>
Executor look_up(const std::pair<Key, Widths> (&forms)[size], Key key, const Instruction& in) {
  const auto* found = std::ranges::find(forms, key, &std::pair<Key, Widths>::first);
  return found == std::end(forms) ? nullptr : found->second[std::countr_zero(in.lanes)];
}

bool is_plain(const Operand& operand) {
  return (operand.file == File::general || operand.file == File::immediate) && !operand.indirect && !operand.negate &&
         !operand.absolute && (operand.type <= Type::b || operand.type == Type::f);
}

}  // namespace

Executor find_common_form(const Instruction& in, const Chip& chip) {
  const std::span sources(in.sources.data(), in.source_count);
  if (in.lanes > 16 || in.saturate || in.writes_accumulator || !std::ranges::all_of(sources, is_plain)) return nullptr;
  const Operand& to = in.destination;
  const bool of_floats = in.execution_type == Type::f;
  if (in.opcode == Opcode::cmp) {
    if (to.file != File::null) return nullptr;
    if (of_floats) return look_up(comparisons<float>, in.condition, in);
    const auto unsigned_dwords = std::ranges::count(sources, Type::ud, &Operand::type);
    return unsigned_dwords == 1   ? nullptr
           : unsigned_dwords == 2 ? look_up(comparisons<uint32_t>, in.condition, in)
                                  : look_up(comparisons<int32_t>, in.condition, in);
  }
  if (in.condition != Condition::none || !is_plain(to) || !to.packed || size_of(to.type) != 4) return nullptr;
  if (of_floats != is_float(to.type)) return nullptr;
  if (of_floats && in.opcode != Opcode::mov) return look_up(float_forms, in.opcode, in);
  if (in.opcode == Opcode::mul && chip.version < 80 && size_of(sources[1].type) == 4) return nullptr;
  return look_up(integer_forms, in.opcode, in);
}

}  // namespace cruller::sim
