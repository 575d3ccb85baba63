#include <catch2/catch.hpp>
#include <random>

#include "sim/eu/thread.h"

namespace cruller::test {

TEST_CASE("The short form of an instruction does what its general form does") {
  using namespace sim;
  std::mt19937 random(1);
  const auto any_of = [&]<class T>(std::initializer_list<T> values) {
    return values.begin()[random() % values.size()];
  };
  unsigned compared = 0;
  for (unsigned turn = 0; turn < 40000; ++turn) {
    const Chip& chip = chips[turn % std::size(chips)];
    Instruction in;
    in.opcode = any_of({Opcode::mov, Opcode::and_, Opcode::or_, Opcode::xor_, Opcode::shl, Opcode::shr, Opcode::asr,
                        Opcode::add, Opcode::mul, Opcode::cmp});
    in.source_count = in.opcode == Opcode::mov ? 1 : 2;
    in.lanes = 1 << random() % 5;
    in.first_lane = random() % 2 * 16;
    in.no_mask = random() % 2;
    in.predicate = random() % 2;
    if (in.opcode == Opcode::cmp) in.condition = static_cast<Condition>(1 + random() % 6);
    const bool of_floats = random() % 4 == 0;
    const auto operand = [&](unsigned number, unsigned stride) {
      Operand made{
          .file = File::general,
          .type = of_floats ? Type::f : any_of({Type::ud, Type::d, Type::d, Type::uw, Type::w, Type::ub, Type::b}),
          .packed = stride == 1,
          .scalar = stride == 0,
          .origin = static_cast<int16_t>(number * place::register_size)};
      for (unsigned i = 0; i < in.lanes; ++i) made.offsets[i] = i * stride * size_of(made.type);
      return made;
    };
    in.destination = in.opcode == Opcode::cmp ? Operand{} : operand(0, 1);
    in.sources = {operand(4 * (random() % 2), random() % 3), operand(8, random() % 3)};
    in.execution_type =
        in.sources[in.source_count == 2 && size_of(in.sources[1].type) > size_of(in.sources[0].type)].type;
    const Executor short_form = find_common_form(in, chip);
    if (!short_form) continue;

    Thread expected{};
    // No sum or product of these is a NaN, whose bits would depend on the order of the host's operands.
    for (unsigned at = 0; at < 12 * place::register_size; at += 4)
      store<uint32_t>(expected.at(at), (random() % 4 ? random() : random() % 2) & (of_floats ? ~(1U << 23) : ~0U));
    store<uint32_t>(expected.at(place::flags), random());
    expected.active = random() % 2 ? ~0U : random();
    Thread actual = expected;
    execute_arithmetic(expected, in, chip);
    short_form(actual, in, chip);
    if (actual.registers != expected.registers) FAIL("turn " << turn << ", opcode " << static_cast<int>(in.opcode));
    ++compared;
  }
  CHECK(compared > 10000);
}

}  // namespace cruller::test
