#include <algorithm>
#include <utility>

#include "gen/encode/rules.h"
#include "gen/messages/memory.h"
#include "gen/passes/passes.h"

namespace cruller::gen {
namespace {

class Splitter {
 public:
  Splitter(const Program& program, std::vector<Instruction>& output) : program_(program), output_(output) {}

  void add(const Instruction& whole) {
    if (whole.opcode == Opcode::undefined) return;
    if (whole.opcode == Opcode::end) return end_thread(piece(whole, 0, 1));
    if (whole.opcode == Opcode::goto_) return go_to(whole);
    if (whole.is_flow()) return output_.push_back(whole);
    const bool by_eights = whole.opcode == Opcode::mul_high || whole.opcode == Opcode::shuffle;
    unsigned lanes = std::min<unsigned>(whole.lanes, whole.is_send() ? whole.message.lanes : by_eights ? 8 : 32);
    if (!whole.is_send()) {
      for_each_register(whole, [&](const Operand& operand) {
        if (!operand.is_scalar()) lanes = std::min<unsigned>(lanes, program_.registers[operand.value].group_lanes);
      });
      while (lanes > 8 && broken_rule(piece(whole, 0, lanes), *program_.generation)) lanes /= 2;
    }
    if (whole.is_send() && whole.sources[2].is_register()) {
      output_.push_back({.opcode = Opcode::or_,
                         .no_mask = true,
                         .destination = architecture(a0, Type::ud, 0),
                         .sources = {placed(whole.sources[2], 0), immediate(whole.message.descriptor)}});
    }
    for (unsigned first = 0; first < whole.lanes; first += lanes) {
      const Instruction part = piece(whole, first, lanes);
      if (whole.opcode == Opcode::mul_high) {
        multiply_high(part);
      } else if (whole.opcode == Opcode::shuffle) {
        shuffle(part, placed(whole.sources[0], 0).offset);
      } else if (!is_idle(part)) {
        output_.push_back(part);
        // "A POW/FDIV operation must not be followed by an instruction that requires two destination registers."
        if ((part.function == Math::fdiv || part.function == Math::pow) && program_.lanes > 8) output_.emplace_back();
      }
    }
  }

 private:
  static bool is_idle(const Instruction& in) {
    return in.opcode == Opcode::mov && !in.saturate && !in.writes_flag() && in.destination == in.sources[0];
  }

  Operand placed(Operand operand, unsigned lane) const {
    if (operand.file == File::spill_size) return immediate(program_.spill_size, operand.type);
    if (!operand.is_register()) return operand;
    const Register& shape = program_.registers[operand.value];
    if (!operand.is_scalar())
      operand.offset += lane / shape.group_lanes * shape.group_size + lane % shape.group_lanes * operand.stride;
    operand.offset += shape.place;
    operand.file = File::general;
    operand.value = 0;
    return operand;
  }

  Instruction piece(Instruction part, unsigned first, unsigned lanes) const {
    part.lanes = lanes;
    part.first_lane = part.no_mask && !part.writes_flag() && part.predicate == Predicate::none ? 0 : first;
    part.destination = placed(part.destination, first);
    for (Operand& source : part.sources) source = placed(source, first);
    if (part.is_send() && part.sources[2].file != File::null) part.sources[2] = architecture(a0, Type::ud, 0);
    if (part.opcode == Opcode::cmp && part.destination.file == File::null &&
        lanes > program_.generation->max_compare_lanes)
      part.destination.type = Type::d;
    if (first % 16 == 8) part.message.descriptor ^= part.message.high_slot_bits;
    return part;
  }

  /// The hardware's predicate names the lanes that stay, so even a `goto` that all take needs one.
  void go_to(Instruction branch) {
    if (branch.predicate == Predicate::none) {
      output_.push_back({.opcode = Opcode::mov,
                         .no_mask = true,
                         .destination = architecture(f0, Type::ud, 0),
                         .sources = {immediate(0)}});
      branch.flag = 0;
    }
    branch.predicate = branch.predicate == Predicate::set ? Predicate::clear : Predicate::set;
    output_.push_back(branch);
  }

  /// `mul` leaves the product with the low word of source 1 in the accumulator, and `mach` adds the rest.
  void multiply_high(Instruction part) {
    Instruction low = part;
    low.opcode = Opcode::mul;
    low.destination = architecture(acc0, part.destination.type, part.destination.stride);
    low.sources[1].type = Type::uw;
    if (low.sources[1].is_immediate()) low.sources[1].value &= 0xffff;
    part.opcode = Opcode::mach;
    output_.insert(output_.end(), {low, part});
  }

  void shuffle(Instruction part, unsigned source_place) {
    output_.push_back({.opcode = Opcode::add,
                       .lanes = part.lanes,
                       .no_mask = true,
                       .destination = architecture(a0, Type::uw, part.lanes > 1 ? 2 : 0),
                       .sources = {part.sources[1], immediate(source_place, Type::uw)}});
    part.opcode = Opcode::mov;
    part.sources = {Operand{.file = File::indirect, .stride = part.destination.stride}};
    output_.push_back(part);
  }

  void end_thread(const Instruction& end) {
    const Operand last{.file = File::general, .stride = 4, .offset = (register_count - 1) * register_size};
    output_.push_back({.opcode = Opcode::mov,
                       .lanes = 8,
                       .no_mask = true,
                       .destination = last,
                       .sources = {end.sources[0].strided(4)}});
    output_.push_back(
        {.opcode = Opcode::send, .lanes = 8, .no_mask = true, .sources = {last}, .message = end_of_thread_message()});
  }

  const Program& program_;
  std::vector<Instruction>& output_;
};

}  // namespace

void split(Program& program) {
  for (Block& block : program.blocks) {
    const std::vector<Instruction> whole = std::exchange(block.instructions, {});
    Splitter splitter(program, block.instructions);
    for (const Instruction& instruction : whole) splitter.add(instruction);
  }
  program.registers.clear();
  // As in Intel's compiler, a loop that a `goto` may leave is closed by one too.
  for (uint32_t i = 1; i < program.blocks.size(); ++i) {
    auto& before = program.blocks[i - 1].instructions;
    const auto& after = program.blocks[i].instructions;
    if (before.empty() || after.empty() || before.back().opcode != Opcode::while_ ||
        after.front().opcode != Opcode::join)
      continue;
    before.back().opcode = Opcode::goto_;
    before.back().skip = i;
  }
}

}  // namespace cruller::gen
