// "Register Region Restrictions", and the restrictions on each opcode's page.
#include "gen/encode/rules.h"

#include <algorithm>
#include <span>

#include "gen/messages/sender.h"

namespace cruller::gen {
namespace {

unsigned register_at(const Operand& operand, unsigned lane) {
  return (operand.offset + lane * operand.stride) / register_size;
}
unsigned registers_spanned(const Operand& operand, unsigned lanes) {
  return register_at(operand, lanes - 1) - register_at(operand, 0) + 1;
}

std::span<const Operand> used_sources(const Instruction& in) { return {in.sources.data(), source_count(in)}; }

unsigned execution_size(const Instruction& in) {
  unsigned size = 2;  // Bytes are computed as words.
  for (const Operand& source : used_sources(in)) size = std::max(size, size_of(source.type));
  return size;
}

bool is_raw_byte_move(const Instruction& in) {
  return in.opcode == Opcode::mov && size_of(in.sources[0].type) == 1 && size_of(in.destination.type) == 1 &&
         !in.sources[0].has_modifier();
}

const char* broken_send_rule(const Instruction& in, const Generation& generation) {
  const Message& message = in.message;
  const std::pair<const Operand&, unsigned> runs[] = {{in.sources[0], message.length()},
                                                      {in.sources[1], message.second_length},
                                                      {in.destination, message.response_length()}};
  for (const auto& [start, length] : runs) {
    if ((start.file == File::general) != (length != 0)) return "a message's lengths do not match its operands";
    if (start.offset % register_size != 0 || register_at(start, 0) + length > register_count)
      return "a message is not in whole registers";
  }
  if (message.length() == 0 || message.response_length() > 16)
    return "a message is too short, or its response too long";
  if (message.function == sampler_unit && message.response_length() < 2 && in.effect != Effect::writes)
    return "the sampler's response must have two registers";  // WaSamplerResponseLengthMustBeGreaterThan1.
  if (message.end_of_thread && register_at(in.sources[0], 0) < 112)
    return "the end of a thread must be sent from r112 to r127";
  if (in.opcode != Opcode::sends) return nullptr;
  const unsigned first = register_at(in.sources[0], 0);
  const unsigned second = register_at(in.sources[1], 0);
  if (first < second + message.second_length && second < first + message.length()) return "the two payloads overlap";
  return generation.has_split_send ? nullptr : "this generation has no split send";
}

const char* broken_source_rule(const Instruction& in, const Operand& from, const Generation& generation) {
  if (is_float(from.type) != is_float(in.sources[0].type)) return "the sources mix integers and floats";
  if (from.is_immediate() && (&from != &used_sources(in).back() || in.opcode == Opcode::mad))
    return "an immediate cannot be this source";
  if (from.file != File::general) return nullptr;
  if (from.offset % size_of(from.type) != 0) return "a source is not aligned to its type";
  if (registers_spanned(from, in.lanes) > 2) return "a source spans more than two registers";
  const Region region = source_region(from, in.lanes);
  if (register_at(from, 0) != register_at(from, region.width - 1)) return "a row crosses a register's end";
  if (in.opcode == Opcode::mad && !from.is_scalar() && (from.stride != size_of(from.type) || from.offset % 16 != 0))
    return "an Align16 source is not packed";
  const Operand& to = in.destination;
  if (from.type == Type::hf && to.type == Type::f && in.lanes > 8) return "mixed mode takes eight lanes";
  if (in.opcode == Opcode::mad && from.type == Type::df && from.is_scalar()) return "Align16 cannot repeat a double";
  if ((from.type == Type::df || to.type == Type::df) && !from.is_scalar() &&
      (from.stride != 8 || from.offset % register_size != to.offset % register_size)) {
    return "on an Atom, a source of a 64-bit operation must lie in qwords as its destination does";
  }
  if (to.file != File::general || registers_spanned(to, in.lanes) != 2) return nullptr;
  if (register_at(to, 0) == register_at(from, in.lanes - 1))
    return "the first half's destination is the second half's source";
  // Source 1 loses that exception where the low eight lanes may be off.
  const bool word_to_dword = &from == in.sources.data() && from.stride == 2 && size_of(from.type) == 2 &&
                             size_of(to.type) == 4 && !is_float(to.type);
  if (!generation.has_free_regions && !from.is_scalar() && !word_to_dword && registers_spanned(from, in.lanes) != 2) {
    return "a destination in two registers needs its sources in two";
  }
  return nullptr;
}

const char* broken_opcode_rule(const Instruction& in, const Generation& generation) {
  const auto& [a, b, c] = in.sources;
  switch (in.opcode) {
    case Opcode::mad: return in.lanes > generation.max_ternary_lanes ? "too many lanes for three sources" : nullptr;
    case Opcode::cmp:
      return in.lanes > generation.max_compare_lanes &&
                     (in.destination.file != File::null || is_float(in.destination.type))
                 ? "too many lanes for a cmp that does not write null:d"
                 : nullptr;
    case Opcode::math:
      if (b.is_immediate() && !generation.has_math_immediates) return "math takes no immediate";
      return in.function >= Math::iqot && (in.lanes > 8 || a.has_modifier() || b.has_modifier())
                 ? "integer division takes eight plain lanes"
                 : nullptr;
    case Opcode::mul:
      if (is_float(a.type) || size_of(b.type) < 4) return nullptr;
      return size_of(a.type) == 4 && in.lanes == 1 && generation.has_scalar_multiply
                 ? nullptr
                 : "the multiplier takes a word as source 1";
    default: return nullptr;
  }
}

}  // namespace

unsigned source_count(const Instruction& in) {
  return in.opcode == Opcode::math && in.function < Math::fdiv ? 1 : facts_of(in.opcode).sources;
}

Region source_region(const Operand& source, unsigned lanes) {
  if (source.is_scalar() || lanes == 1) return {0, 1, 0};
  const unsigned step = source.stride / size_of(source.type);
  const unsigned width = std::min({lanes, 8U, register_size / source.stride});
  return {width * step, width, step};
}

unsigned destination_stride(const Instruction& in) {
  const unsigned size = size_of(in.destination.type);
  if (!in.destination.is_scalar()) return std::max(in.destination.stride / size, 1U);
  return is_raw_byte_move(in) ? 1 : std::max(execution_size(in) / size, 1U);
}

const char* broken_rule(const Instruction& in, const Generation& generation) {
  if (in.is_send()) return broken_send_rule(in, generation);
  if (source_count(in) == 0) return nullptr;
  const Operand& to = in.destination;
  const unsigned size = size_of(to.type);
  if (in.lanes * std::max(execution_size(in), size) > 2 * register_size)
    return "ExecSize times the widest type exceeds 64 bytes";
  if (to.file == File::general) {
    if (registers_spanned(to, in.lanes) > 2) return "the destination spans more than two registers";
    if (to.is_scalar() && in.lanes > 1) return "the destination's stride is 0";
    if (execution_size(in) > size && !is_raw_byte_move(in) &&
        (destination_stride(in) * size != execution_size(in) || to.offset % execution_size(in) != 0)) {
      return "a narrowing destination must be aligned and strided as the execution type";
    }
  }
  for (const Operand& from : used_sources(in)) {
    if (const char* rule = broken_source_rule(in, from, generation)) return rule;
  }
  return broken_opcode_rule(in, generation);
}

}  // namespace cruller::gen
