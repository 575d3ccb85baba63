// "Register Region Restrictions" (Broxton volume 6, Ivy Bridge volume 4 part 3), and each opcode's own.
#include <algorithm>
#include <span>

#include "sim/errata.h"
#include "sim/eu/instruction.h"
#include "sim/support.h"

namespace cruller::sim {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) throw Fault("illegal instruction: ", rule);
}

bool is_direct(const Operand& operand) { return operand.file == File::general && !operand.indirect; }

unsigned register_of(const Operand& operand, unsigned lane) {
  return (operand.origin + operand.offsets[lane]) / place::register_size;
}

unsigned span_of(const Operand& operand, unsigned lanes) {
  const unsigned last = *std::max_element(operand.offsets.begin(), operand.offsets.begin() + lanes);
  return (operand.origin % place::register_size + last + size_of(operand.type) - 1) / place::register_size + 1;
}

void check_extent(const Operand& operand, unsigned lanes) {
  if (operand.file == File::null || operand.file == File::immediate || operand.indirect) return;
  require(operand.origin % size_of(operand.type) == 0, "an operand is not aligned to its type");
  require(span_of(operand, lanes) <= 2, "an operand spans more than two registers");
  require(operand.file != File::general || register_of(operand, 0) + span_of(operand, lanes) <= 128,
          "an operand lies beyond r127");
}

void check_source_region(const Operand& from, unsigned lanes) {
  if (!is_direct(from)) return;
  require(lanes >= from.width, "Width exceeds ExecSize");
  require(lanes != from.width || from.horizontal == 0 || from.vertical == from.width * from.horizontal,
          "where Width is ExecSize, VertStride must be Width * HorzStride");
  require(from.width != 1 || from.horizontal == 0, "where Width is 1, HorzStride must be 0");
  require(lanes != 1 || from.vertical == 0, "a scalar's strides must be 0");
  require(from.vertical != 0 || from.horizontal != 0 || from.width == 1, "where both strides are 0, Width must be 1");
  for (unsigned lane = 0; lane < lanes; lane += from.width) {
    require(register_of(from, lane) == register_of(from, lane + from.width - 1), "a row crosses a register's end");
  }
}

void check_destination(const Instruction& in) {
  const Operand& to = in.destination;
  const Operand& from = in.sources[0];
  require(to.horizontal != 0, "the destination's stride is 0");
  if (!is_direct(to) || in.lanes == 1) return;
  const unsigned size = size_of(to.type);
  if (in.opcode == Opcode::mov && size == 1 && size_of(from.type) == 1 && !from.negate && !from.absolute) return;
  if (to.type == Type::hf && in.execution_type == Type::f && in.opcode != Opcode::f32to16) return;
  const unsigned execution_size = std::max(size_of(in.execution_type), 2U);
  if (execution_size <= size) return;
  if (execution_size == 2 && to.horizontal == 4) return;  // Intel's compiler writes any byte of a dword so.
  require(to.horizontal * size == execution_size, "a narrowing destination must have the execution type's stride");
  require(to.origin % execution_size <= (size <= 2 ? size : 0), "a narrowing destination is not aligned");
}

void check_two_register_split(const Instruction& in, const Operand& from) {
  const Operand& to = in.destination;
  if (!is_direct(to) || !is_direct(from) || from.scalar || span_of(to, in.lanes) != 2) return;
  const unsigned half = in.lanes / 2;
  require(register_of(to, half - 1) != register_of(to, half), "the destination is not split evenly");
  const bool word_to_dword = from.packed && size_of(from.type) == 2 && to.packed && size_of(to.type) == 4;
  require(word_to_dword || register_of(from, half - 1) != register_of(from, half),
          "a destination in two registers needs a source in two");
}

void check_owords(const Instruction& in, const Operand& from, const Chip& chip) {
  const Operand& to = in.destination;
  if (!is_direct(to) || !is_direct(from) || span_of(from, in.lanes) != 2 || span_of(to, in.lanes) != 1) return;
  const auto oword_of = [&](unsigned lane) { return (to.origin + to.offsets[lane]) / 16; };
  keep_to(Erratum::uneven_owords, chip,
          oword_of(0) == oword_of(in.lanes - 1) || oword_of(in.lanes / 2 - 1) != oword_of(in.lanes / 2));
}

/// A compressed instruction runs as two halves, so the first must not write what the second reads.
void check_overlap(const Instruction& in, const Operand& from) {
  const Operand& to = in.destination;
  if (!is_direct(to) || !is_direct(from) || span_of(to, in.lanes) != 2) return;
  require(register_of(to, 0) != register_of(from, in.lanes - 1),
          "the first half's destination is the second half's source");
}

void check_low_power_qword(const Instruction& in, const Operand& from) {
  const Operand& to = in.destination;
  require(!from.indirect, "64-bit operations and dword multiplies cannot be indirect on an Atom");
  if (!is_direct(from) || from.scalar) return;
  const unsigned step = from.offsets[1];
  require(step % 8 == 0 && step == to.offsets[1] && from.origin % 32 == to.origin % 32,
          "64-bit operations and dword multiplies need qword-aligned, matching regions on an Atom");
}

void check_opcode(const Instruction& in, const Chip& chip) {
  const auto& [a, b, c] = in.sources;
  if (in.opcode == Opcode::math) {
    const bool divides = in.function >= MathFunction::quotient_and_remainder;
    require(divides != is_float(a.type), "the math function does not take this type");
    require(!divides || (in.lanes <= 8 && a.type == b.type), "integer division takes eight lanes of one type");
    require(!divides || !(a.negate || a.absolute || b.negate || b.absolute), "integer division takes no modifiers");
    require(chip.version >= 80 || (a.file != File::immediate && b.file != File::immediate),
            "math takes no immediate on Gen7");
  }
  if (in.opcode == Opcode::mul && !is_float(a.type) && size_of(in.execution_type) == 4) {
    require(size_of(a.type) == 4 || b.file == File::immediate, "a dword by word multiply needs the dword first");
    require(!is_float(in.destination.type), "a dword multiply cannot write a float");
    require(!in.saturate && in.condition == Condition::none, "a dword multiply neither saturates nor sets a flag");
  }
  if (in.opcode == Opcode::cmp) {
    require(in.condition != Condition::none, "cmp needs a condition");
    const bool to_null = in.destination.file == File::null;
    keep_to(Erratum::compare_without_switch, chip, !to_null || in.thread_switch);
    keep_to(Erratum::early_flag, chip,
            in.lanes < 16 || size_of(in.execution_type) < 4 || (to_null && !is_float(in.destination.type)));
  }
  keep_to(Erratum::wide_bit_field, chip, in.lanes <= 8 || (in.opcode != Opcode::bfi1 && in.opcode != Opcode::bfi2));
  require(in.opcode != Opcode::sel || (in.predicate != 0) != (in.condition != Condition::none),
          "sel takes either a predicate or a condition");
  require(in.source_count != 3 || chip.version != 70 || in.lanes <= 8, "Align16 has at most eight lanes on Gen7");
}

}  // namespace

void check_rules(const Instruction& in, const Chip& chip) {
  require(in.first_lane + in.lanes <= 32, "the channel offset and ExecSize pass lane 31");
  keep_to(Erratum::jump_with_quarter, chip, in.opcode != Opcode::jmpi || in.first_lane == 0);
  if (in.unit != Unit::alu) return;
  const std::span sources(in.sources.data(), in.source_count);
  const unsigned widest = std::max(size_of(in.execution_type), size_of(in.destination.type));
  require(in.lanes * widest <= 64, "ExecSize times the widest type exceeds 64 bytes");
  require(chip.version >= 80 || widest < 8, "the simulator has no 64-bit types on Gen7");
  require(chip.version >= 80 || in.lanes < 32 || in.no_mask, "Gen7 has only 16 bits of execution mask");
  check_extent(in.destination, in.lanes);
  if (!in.align16) check_destination(in);
  const bool dword_multiply = in.opcode == Opcode::mul && !is_float(in.execution_type) &&
                              size_of(sources[0].type) == 4 && size_of(sources[1].type) == 4;
  for (const Operand& from : sources) {
    require(from.file != File::immediate || &from == &sources.back(), "only the last source can be immediate");
    require(is_float(from.type) == is_float(sources[0].type), "the sources mix integers and floats");
    check_extent(from, in.lanes);
    if (in.align16) {
      require(from.scalar || from.origin % 16 == 0, "an Align16 source is not aligned");
      continue;
    }
    check_source_region(from, in.lanes);
    check_owords(in, from, chip);
    if (chip.version < 80) check_two_register_split(in, from);
    if (chip.low_power) check_overlap(in, from);
    if (chip.version >= 80 && chip.low_power && (widest == 8 || dword_multiply)) check_low_power_qword(in, from);
  }
  check_opcode(in, chip);
}

void check_succession(const Instruction& first, const Instruction& second, const Chip& chip) {
  const bool is_slow =
      first.opcode == Opcode::math && (first.function == MathFunction::pow || first.function == MathFunction::fdiv);
  keep_to(Erratum::wide_after_pow, chip,
          !is_slow || second.unit != Unit::alu || !is_direct(second.destination) ||
              span_of(second.destination, second.lanes) < 2);
}

}  // namespace cruller::sim
