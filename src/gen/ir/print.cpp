#include <charconv>

#include "common/error.h"
#include "gen/ir/text.h"

namespace cruller::gen {
namespace {

std::string operand_text(const Operand& operand) {
  const std::string_view type = name_of(type_names, operand.type);
  if (operand.is_immediate())
    return concat(operand.value < 256 ? concat(operand.value) : hexadecimal(operand.value), ":", type);
  const bool numbered = operand.is_register() || operand.file == File::architecture;
  return concat(operand.negate ? "-" : "", operand.absolute ? "abs" : "", name_of(file_names, operand.file),
                numbered ? concat(operand.value) : "", operand.offset ? concat("+", operand.offset) : "", "<",
                operand.stride, ">:", type);
}

std::string register_text(const Register& shape, uint32_t number) {
  return concat("%", number, " = ", shape.group_size,
                shape.group_lanes != 32 ? concat(" x ", shape.groups, " / ", shape.group_lanes) : "",
                shape.varying ? " varying" : "", shape.merged ? " merged" : "",
                shape.origin != Register::Origin::computed
                    ? concat(" ", name_of(origin_names, shape.origin), " ", shape.index)
                : shape.spillable ? ""
                                  : " fixed",
                "\n");
}

}  // namespace

std::string hexadecimal(uint32_t value) {
  std::array<char, 8> digits{};
  return "0x" + std::string(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr);
}

std::string to_text(const Instruction& in) {
  std::string text = in.no_mask ? "W " : "";
  if (in.predicate != Predicate::none) text += concat(in.predicate == Predicate::clear ? "~f" : "f", in.flag, " ");
  text += facts_of(in.opcode).name;
  if (in.function != Math::none) text += concat(".", name_of(math_names, in.function));
  if (in.condition != Condition::none) text += concat(".", name_of(condition_names, in.condition));
  if (in.writes_flag()) text += concat(".f", in.flag);
  text += concat(in.saturate ? ".sat " : " ", in.lanes);
  if (in.destination != Operand{}) text += concat(" ", operand_text(in.destination), in.defines ? " :=" : " =");
  size_t count = in.sources.size();
  while (count > 0 && in.sources[count - 1].file == File::null) --count;
  for (size_t i = 0; i < count; ++i) text += " " + operand_text(in.sources[i]);
  if (in.effect != Effect::none && !in.is_flow()) text += concat(" ", name_of(effect_names, in.effect));
  if (const Message& message = in.message; in.is_send()) {
    text += concat(" message ", message.function, " ", message.lanes, " ", message.second_length, " ",
                   hexadecimal(message.descriptor), " ", message.high_slot_bits);
  }
  if (in.is_branch()) text += concat(" to L", in.target);
  if (in.is_flow() && in.opcode != Opcode::jmpi && in.opcode != Opcode::while_) text += concat(" skip L", in.skip);
  return text;
}

std::string to_text(const Program& program) {
  std::string text = concat(program.generation->target, " simd ", program.lanes, "\n");
  std::vector<bool> seen(program.registers.size());
  for_each_instruction(program, [&](const Instruction& instruction) {
    for_each_register(instruction, [&](const Operand& operand) {
      if (seen[operand.value]) return;
      seen[operand.value] = true;
      const Register& shape = program.registers[operand.value];
      const bool plain =
          shape.varying != operand.is_scalar() && shape.size() == (shape.varying ? 4 * program.lanes : 4);
      if (!plain || shape.merged || !shape.spillable) text += register_text(shape, operand.value);
    });
  });
  for (size_t i = 0; i < program.blocks.size(); ++i) {
    text += concat("L", i, program.blocks[i].lanes_wait ? ": waits\n" : ":\n");
    for (const Instruction& instruction : program.blocks[i].instructions)
      text += concat("  ", to_text(instruction), "\n");
  }
  return text;
}

}  // namespace cruller::gen
