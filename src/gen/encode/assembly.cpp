#include "common/error.h"
#include "gen/encode/encode.h"
#include "gen/encode/rules.h"
#include "gen/ir/text.h"

namespace cruller::gen {
namespace {

std::string register_name(const Operand& operand) {
  if (operand.file == File::null) return "null";
  if (operand.file == File::general) return concat("r", operand.offset / register_size);
  constexpr std::array<const char*, 10> by_kind = {"", "a0", "acc0", "f0", "", "", "", "sr0", "cr0", "n0"};
  return operand.value == f1 ? "f1" : by_kind[operand.value >> 4];
}

std::string element_name(const Operand& operand) {
  return operand.file == File::null
             ? "null"
             : concat(register_name(operand), ".", operand.offset % register_size / size_of(operand.type));
}

std::string source_assembly(const Instruction& in, const Operand& from) {
  const std::string type = concat(":", name_of(type_names, from.type));
  if (from.is_immediate()) {
    if (is_signed(from.type)) return concat(static_cast<int32_t>(from.value), type);
    return hexadecimal(from.value) + type;
  }
  if (from.file == File::indirect) return (from.is_scalar() ? "r[a0.0]<0;1,0>" : "r[a0.0]<1,0>") + type;
  const std::string name = concat(from.negate ? "-" : "", from.absolute ? "(abs)" : "", element_name(from));
  if (in.opcode == Opcode::mad) {
    const bool is_last = &from == &in.sources[2];
    return name + (from.is_scalar() ? (is_last ? "<0>" : "<0;0>") : is_last ? "<1>" : "<2;1>") + type;
  }
  const Region region = source_region(from, in.lanes);
  return concat(name, "<", region.vertical, ";", region.width, ",", region.horizontal, ">", type);
}

std::string send_assembly(const Instruction& in) {
  const Message& message = in.message;
  const bool split = in.opcode == Opcode::sends;
  return concat(" ", register_name(in.destination), ":ud ", register_name(in.sources[0]),
                split ? " " + register_name(in.sources[1]) : "", " ",
                hexadecimal(message.function | message.end_of_thread << 5 | message.second_length << 6), " ",
                in.sources[2].file == File::null ? hexadecimal(message.descriptor) : "a0.0",
                message.end_of_thread ? " {EOT}" : "");
}

std::string instruction_assembly(const Instruction& in, const Generation& generation, size_t block) {
  std::string controls = in.no_mask ? "W" : "";
  if (in.predicate != Predicate::none)
    controls += concat(in.no_mask ? "&" : "", in.predicate == Predicate::clear ? "~f" : "f", in.flag, ".0");
  std::string text = controls.empty() ? "" : "(" + controls + ")";
  text.resize(10, ' ');
  text += facts_of(in.opcode).name;
  if (in.opcode == Opcode::nop) return text;
  if (in.opcode == Opcode::wait) return text + " n0.0<0;1,0>:ud";
  if (in.opcode == Opcode::jmpi) return concat(text, " L", in.target);
  if (in.opcode == Opcode::goto_ && in.target <= block) text += ".b";
  if (in.function != Math::none) text += concat(".", name_of(math_names, in.function));
  text += concat(" (", in.lanes, "|M", in.first_lane, ")");
  if (in.opcode == Opcode::while_) return concat(text, " L", in.target);
  if (in.is_branch()) return concat(text, " L", in.skip, " L", in.target);
  if (in.is_flow())
    return in.skip == block ? concat(text, " J", block, "\nJ", block, ":") : concat(text, " L", in.skip);
  if (in.is_send()) return text + send_assembly(in);
  if (in.condition != Condition::none)
    text += concat(" (", name_of(condition_names, in.condition), ")f", in.flag, ".0");
  text += concat(in.saturate ? " (sat)" : " ", element_name(in.destination), "<", destination_stride(in),
                 ">:", name_of(type_names, in.destination.type));
  for (unsigned i = 0; i < source_count(in); ++i) text += " " + source_assembly(in, in.sources[i]);
  return text + (in.opcode == Opcode::mach ? " {AccWrEn}" : needs_switch(in, generation) ? " {Switch}" : "");
}

}  // namespace

std::string to_assembly(const Program& program) {
  std::string text;
  for (size_t i = 0; i < program.blocks.size(); ++i) {
    text += concat("L", i, ":\n");
    for (const Instruction& in : program.blocks[i].instructions)
      text += instruction_assembly(in, *program.generation, i) + "\n";
  }
  return text;
}

}  // namespace cruller::gen
