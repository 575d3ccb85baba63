#include <algorithm>
#include <span>

#include "gen/passes/passes.h"

namespace cruller::gen {
namespace {

bool same_comparison(Instruction a, Instruction b) {
  a.destination = b.destination = {};
  a.defines = b.defines = false;
  return a == b;
}

/// Whether the flags that it could set would describe the very value that it writes.
bool can_test_result(const Instruction& writer, const Instruction& compare) {
  const Operand& tested = compare.sources[0];
  const Opcode opcode = writer.opcode;
  if (is_float(tested.type) != is_float(writer.destination.type) || writer.saturate) return false;
  if (is_float(tested.type)) return opcode == Opcode::add || opcode == Opcode::mul;
  // A sum's flags would come from before it wraps.
  const bool for_zero = compare.condition == Condition::z || compare.condition == Condition::nz;
  return for_zero && (opcode == Opcode::and_ || opcode == Opcode::or_ || opcode == Opcode::xor_);
}

class Folder {
 public:
  explicit Folder(Program& program) : writer_(program.registers.size()), reads_(program.registers.size()) {
    for_each_instruction(program, [&](const Instruction& instruction) {
      for (const Operand& source : instruction.sources) {
        if (source.is_register()) ++reads_[source.value];
      }
    });
  }

  void run(std::vector<Instruction>& instructions) {
    flag_users_.fill(nullptr);
    for (auto& run : comparisons_) run.clear();
    for (size_t i = 0; i < instructions.size(); ++i) {
      Instruction& instruction = instructions[i];
      if (const size_t count = repeated_comparisons(std::span(instructions).subspan(i))) {
        for (size_t j = 0; j < count; ++j) instructions[i + j].opcode = Opcode::nop;
        i += count - 1;
      } else if (fold_test(instruction) || fold_saturation(instruction)) {
        instruction.opcode = Opcode::nop;
      } else {
        note(instruction);
      }
    }
    for (const Instruction& instruction : instructions) {
      if (instruction.destination.is_register()) writer_[instruction.destination.value] = nullptr;
    }
    std::erase_if(instructions, [](const Instruction& instruction) { return instruction.opcode == Opcode::nop; });
  }

 private:
  void note(Instruction& instruction) {
    auto& run = comparisons_[instruction.flag];
    if (instruction.writes_flag()) {
      if (instruction.predicate == Predicate::none) run.clear();
      if (instruction.predicate == Predicate::none || !run.empty()) run.push_back(instruction);
    }
    if (instruction.writes_flag() || instruction.predicate != Predicate::none)
      flag_users_[instruction.flag] = &instruction;
    const Operand& to = instruction.destination;
    if (!to.is_register()) return;
    writer_[to.value] = &instruction;
    for (auto& compared : comparisons_) {
      const auto reads_it = [&](const Instruction& compare) {
        return std::ranges::any_of(
            compare.sources, [&](const Operand& source) { return source.is_register() && source.value == to.value; });
      };
      if (std::ranges::any_of(compared, reads_it)) compared.clear();
    }
  }

  /// How many of the next instructions repeat the run of `cmp` whose result their flag holds.
  size_t repeated_comparisons(std::span<const Instruction> next) const {
    const auto& run = comparisons_[next[0].flag];
    if (run.size() > next.size() || !std::ranges::equal(run, next.first(run.size()), same_comparison)) return 0;
    const bool writes_register = std::ranges::any_of(
        next.first(run.size()), [](const Instruction& one) { return one.destination.is_register(); });
    return writes_register ? 0 : run.size();
  }

  /// The one instruction of this block that wrote all that `user` reads as its first source.
  Instruction* plain_writer(const Instruction& user) const {
    const Operand& source = user.sources[0];
    Instruction* writer = source.is_register() && !source.has_modifier() ? writer_[source.value] : nullptr;
    if (!writer || !writer->defines || writer->lanes != user.lanes || writer->no_mask != user.no_mask) return nullptr;
    if (writer->predicate != Predicate::none || user.predicate != Predicate::none ||
        writer->condition != Condition::none)
      return nullptr;
    return size_of(source.type) == 4 && size_of(writer->destination.type) == 4 &&
                   writer->destination.as(source.type) == source
               ? writer
               : nullptr;
  }

  bool fold_test(const Instruction& compare) {
    if (compare.opcode != Opcode::cmp || compare.destination.is_register() || !compare.sources[1].is(0)) return false;
    Instruction* writer = plain_writer(compare);
    if (!writer || flag_users_[compare.flag] > writer || !can_test_result(*writer, compare)) return false;
    writer->condition = compare.condition;
    writer->flag = compare.flag;
    comparisons_[compare.flag] = {compare};
    flag_users_[compare.flag] = writer;
    return true;
  }

  bool fold_saturation(const Instruction& copy) {
    if (copy.opcode != Opcode::mov || !copy.saturate || copy.destination.type != Type::f) return false;
    Instruction* writer = plain_writer(copy);
    if (!writer || reads_[copy.sources[0].value] != 1 || writer->destination.type != Type::f || writer->is_send())
      return false;
    writer_[copy.sources[0].value] = nullptr;
    writer->destination = copy.destination;
    writer->saturate = true;
    return true;
  }

  std::vector<Instruction*> writer_;
  std::vector<unsigned> reads_;
  std::array<const Instruction*, 2> flag_users_{};
  std::array<std::vector<Instruction>, 2> comparisons_;
};

}  // namespace

void fold_instructions(Program& program) {
  Folder folder(program);
  for (Block& block : program.blocks) folder.run(block.instructions);
}

}  // namespace cruller::gen
