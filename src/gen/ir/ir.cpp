#include "gen/ir/ir.h"

namespace cruller::gen {

const OpcodeFacts& facts_of(Opcode opcode) {
  // clang-format off
  static constexpr OpcodeFacts facts[] = {
      {"mov", 1, 1}, {"sel", 2, 2}, {"and", 5, 2, true}, {"or", 6, 2, true}, {"xor", 7, 2, true}, {"shr", 8, 2},
      {"shl", 9, 2}, {"asr", 12, 2}, {"cmp", 16, 2}, {"f32to16", 19, 1}, {"f16to32", 20, 1}, {"bfrev", 23, 1},
      {"math", 56, 2}, {"add", 64, 2, true}, {"mul", 65, 2, true}, {"avg", 66, 2, true}, {"rndu", 68, 1},
      {"rndd", 69, 1}, {"rnde", 70, 1}, {"rndz", 71, 1}, {"mach", 73, 2}, {"lzd", 74, 1}, {"fbl", 76, 1},
      {"cbit", 77, 1}, {"mad", 91, 3}, {"jmpi", 32, 0}, {"if", 34, 0}, {"endif", 37, 0}, {"while", 39, 0},
      {"goto", 46, 0}, {"join", 47, 0}, {"wait", 48, 0}, {"send", 49, 1}, {"sends", 51, 2}, {"nop", 126, 0},
      {"undefined", 0, 0}, {"mul_high", 0, 2, true}, {"shuffle", 0, 2}, {"end", 0, 1},
  };
  // clang-format on
  static_assert(std::size(facts) == static_cast<size_t>(Opcode::end) + 1);
  return facts[static_cast<size_t>(opcode)];
}

bool Instruction::is_copy() const {
  const Operand& from = sources[0];
  return opcode == Opcode::mov && predicate == Predicate::none && condition == Condition::none && !saturate &&
         destination.is_register() && from.is_register() && !from.has_modifier() && from.type == destination.type &&
         size_of(from.type) == 4 && from.stride == destination.stride;
}

}  // namespace cruller::gen
