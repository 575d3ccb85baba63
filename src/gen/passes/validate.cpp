#include "common/error.h"
#include "gen/encode/rules.h"
#include "gen/ir/text.h"
#include "gen/passes/passes.h"

namespace cruller::gen {
namespace {

const char* broken_register_rule(const Program& program, const Instruction& in, const Operand& operand,
                                 const std::vector<bool>& written) {
  if (operand.value >= program.registers.size()) return "a register is not declared";
  const Register& shape = program.registers[operand.value];
  const bool is_destination = &operand == &in.destination;
  if (is_destination ? shape.origin != Register::Origin::computed
                     : shape.origin == Register::Origin::computed && !written[operand.value]) {
    return is_destination ? "it writes what the thread was given" : "it reads a register before any write";
  }
  const unsigned last = operand.is_scalar() ? 0 : in.lanes - 1;
  const unsigned end = last / shape.group_lanes * shape.group_size + last % shape.group_lanes * operand.stride +
                       operand.offset + size_of(operand.type);
  if (end > shape.size()) return "an operand lies outside its register";
  const bool crosses_lanes = in.opcode == Opcode::shuffle && &operand == in.sources.data();
  return in.lanes == 1 && !operand.is_scalar() && !crosses_lanes ? "a scalar instruction has a varying operand"
                                                                 : nullptr;
}

}  // namespace

void validate(const Program& program) {
  std::vector<bool> written(program.registers.size());
  for (const Block& block : program.blocks) {
    std::array<bool, 2> flag_set{};
    for (const Instruction& in : block.instructions) {
      const auto require = [&](const char* broken) {
        if (broken) throw Error("internal error: ", broken, ": ", to_text(in));
      };
      for_each_register(in,
                        [&](const Operand& operand) { require(broken_register_rule(program, in, operand, written)); });
      if (in.predicate != Predicate::none && !flag_set[in.flag]) require("its flag is not set in this block");
      if (in.is_branch() && (&in != &block.instructions.back() || in.target >= program.blocks.size()))
        require("a branch must end its block, and name another");
      if (program.registers.empty()) require(broken_rule(in, *program.generation));
      if (in.destination.is_register()) written[in.destination.value] = true;
      flag_set[in.flag] |=
          in.writes_flag() || (in.destination.file == File::architecture && in.destination.value == f0);
    }
  }
}

}  // namespace cruller::gen
