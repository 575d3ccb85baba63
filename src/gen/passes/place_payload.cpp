#include <algorithm>

#include "gen/passes/passes.h"

namespace cruller::gen {

void place_payload(Program& program, uint32_t first_literal, KernelCode& code) {
  using Origin = Register::Origin;
  std::vector<bool> used(program.registers.size());
  for_each_instruction(program, [&](const Instruction& instruction) {
    for_each_register(instruction, [&](const Operand& operand) { used[operand.value] = true; });
  });
  std::vector<Register*> given;
  for (uint32_t i = 0; i < used.size(); ++i) {
    Register& shape = program.registers[i];
    if (!used[i] || shape.origin == Origin::computed) continue;
    given.push_back(&shape);
    if (shape.origin == Origin::local_id) code.local_id_count = std::max(code.local_id_count, shape.index + 1);
  }
  const unsigned id_size = std::max(2 * program.lanes, register_size);
  for (Register* shape : given) {
    if (shape->origin == Origin::thread_header || shape->origin == Origin::local_id) {
      shape->place = shape->origin == Origin::local_id ? register_size + shape->index * id_size : 0;
      continue;
    }
    shape->place = register_size + code.local_id_count * id_size + 4 * code.constants.size();
    code.constants.push_back(shape->origin == Origin::input ? shape->index : first_literal + code.literals.size());
    if (shape->origin == Origin::literal) code.literals.push_back(shape->index);
  }
  if (code.constants.empty()) code.constants.push_back(0);
}

}  // namespace cruller::gen
