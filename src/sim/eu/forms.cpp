#include "sim/eu/forms.h"

#include "sim/support.h"

namespace cruller::sim {
namespace {

std::string_view file_text(const Operand& operand) {
  if (operand.file == File::general) return operand.indirect ? "indirect" : "";
  if (operand.file != File::architecture) return operand.file == File::null ? "null" : "#";
  const unsigned origin = operand.origin;
  return origin < place::address           ? "acc"
         : origin < place::flags           ? "a0"
         : origin < place::channel_enables ? "flag"
                                           : "arf";
}

/// Regions that pick the same elements are the same.
std::string region_text(const Operand& operand, unsigned lanes) {
  if (operand.address_per_row) return "<rows>";
  if (lanes == 1 || operand.file == File::null || (operand.file == File::immediate && operand.scalar)) return "";
  for (unsigned lane = 2; lane < lanes; ++lane) {
    if (operand.offsets[lane] != lane * operand.offsets[1])
      return concat("<", +operand.vertical, ";", +operand.width, ",", +operand.horizontal, ">");
  }
  return concat("<", operand.offsets[1] / size_of(operand.type), ">");
}

std::string operand_text(const Operand& operand, unsigned lanes) {
  constexpr std::array types = {"ud", "d", "uw", "w", "ub", "b", "df", "f", "uq", "q", "hf"};
  return concat(" ", operand.negate ? "-" : "", operand.absolute ? "abs" : "", file_text(operand), ":",
                types[static_cast<int>(operand.type)], region_text(operand, lanes));
}

std::string descriptor_text(const Instruction& in) {
  if (in.descriptor_in_register) return " a0";
  constexpr unsigned sampler = 2;
  constexpr unsigned gateway = 3;
  constexpr unsigned spawner = 7;
  constexpr unsigned data_cache = 10;
  if (in.shared_function == gateway || in.shared_function == spawner)
    return concat(".", bits(in.descriptor, 2, 0), " ", hex(in.descriptor));
  const std::string type =
      concat(".", in.shared_function == sampler ? bits(in.descriptor, 16, 12) : bits(in.descriptor, 18, 14), " ");
  const bool is_scratch = in.shared_function == data_cache && bits(in.descriptor, 18, 18);
  if (in.shared_function == sampler || is_scratch) return type + hex(in.descriptor & ~0xfffU);
  const unsigned surface = bits(in.descriptor, 7, 0);
  return type + hex(in.descriptor - surface) + (surface == 254 ? " local" : surface >= 253 ? " stateless" : "");
}

}  // namespace

std::string form_of(const Instruction& in) {
  std::string text = concat(mnemonic_of(in), "(", +in.lanes, ")", in.predicate ? " if" : "");
  if (in.unit == Unit::send) {
    return concat(text, " ", +in.shared_function, descriptor_text(in),
                  in.second_payload_length ? concat(" +", +in.second_payload_length) : "",
                  in.end_of_thread ? " end" : "");
  }
  if (in.unit != Unit::alu) return text;
  text += concat(in.saturate ? " sat" : "", in.condition != Condition::none ? " flag" : "",
                 operand_text(in.destination, in.lanes));
  for (unsigned i = 0; i < in.source_count; ++i) text += operand_text(in.sources[i], in.lanes);
  return text;
}

std::set<std::string> forms_in(std::span<const uint8_t> code, const Chip& chip, bool several_kernels) {
  std::set<std::string> forms;
  for (size_t length = 0; code.size() >= 16; code = code.subspan(length)) {
    length = is_compacted(code.data()) ? 8 : 16;
    try {
      const Instruction instruction = decode(code.data(), chip);
      forms.insert(form_of(instruction));
      if (instruction.end_of_thread && !several_kernels) break;
    } catch (const Fault&) {
      length = load<uint64_t>(code.data()) == 0 ? 8 : length;  // Kernels are padded with zeros.
    }
  }
  return forms;
}

}  // namespace cruller::sim
