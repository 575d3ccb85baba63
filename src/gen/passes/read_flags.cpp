// WaClearArfDependenciesBeforeEot: a flag that was written and never read stays busy after its thread has ended, and
// the next thread there waits for it for ever.
#include "gen/passes/passes.h"

namespace cruller::gen {

void read_flags_before_end(Program& program) {
  std::array<bool, 2> may_be_unread{};
  for (const Block& block : program.blocks) {
    std::array<bool, 2> unread{};
    for (const Instruction& instruction : block.instructions) {
      if (instruction.predicate != Predicate::none) unread[instruction.flag] = false;
      if (instruction.writes_flag()) unread[instruction.flag] = true;
    }
    for (unsigned flag = 0; flag < 2; ++flag) may_be_unread[flag] |= unread[flag];
  }
  auto& last = program.blocks.back().instructions;
  for (unsigned flag = 0; flag < 2; ++flag) {
    if (!may_be_unread[flag]) continue;
    last.insert(last.end() - 1,
                {.opcode = Opcode::mov, .no_mask = true, .sources = {architecture(flag ? f1 : f0, Type::ud)}});
  }
}

}  // namespace cruller::gen
