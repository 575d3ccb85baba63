#include <ranges>

#include "gen/passes/passes.h"

namespace cruller::gen {

void remove_dead_code(Program& program) {
  std::vector<bool> wanted(program.registers.size());
  bool changed = true;
  const auto sweep = [&](Block& block, bool remove) {
    std::array<bool, 2> flag_wanted{};
    for (Instruction& instruction : std::views::reverse(block.instructions)) {
      Operand& to = instruction.destination;
      const bool result_wanted = to.is_register() && wanted[to.value];
      if (instruction.effect != Effect::writes && !result_wanted) {
        if (!instruction.writes_flag() || !flag_wanted[instruction.flag]) {
          if (remove) instruction.opcode = Opcode::nop;
          continue;
        }
        if (remove) {
          to = {.type = to.type, .stride = to.stride};
          instruction.defines = false;
        }
      }
      if (instruction.writes_flag()) flag_wanted[instruction.flag] = false;
      if (instruction.predicate != Predicate::none) flag_wanted[instruction.flag] = true;
      for (const Operand& source : instruction.sources) {
        if (source.is_register() && !wanted[source.value]) wanted[source.value] = changed = true;
      }
    }
  };
  while (changed) {
    changed = false;
    for (Block& block : std::views::reverse(program.blocks)) sweep(block, false);
  }
  for (Block& block : program.blocks) {
    sweep(block, true);
    std::erase_if(block.instructions, [](const Instruction& instruction) { return instruction.opcode == Opcode::nop; });
  }
}

}  // namespace cruller::gen
