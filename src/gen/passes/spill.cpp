// A spilled register lives in scratch space. Each run of instructions that mention it has a short-lived copy.
#include <map>
#include <utility>

#include "common/error.h"
#include "gen/messages/memory.h"
#include "gen/passes/passes.h"

namespace cruller::gen {
namespace {

/// The reach of a scratch message's offset.
constexpr uint32_t max_spill_size = 128 << 10;

class Spiller {
 public:
  Spiller(Program& program, const std::vector<uint32_t>& victims) : program_(program), builder_(program) {
    for (const uint32_t victim : victims) {
      offsets_[victim] = program.spill_size;
      program.spill_size += size_in_scratch(victim);
    }
    if (program.spill_size > max_spill_size) throw Error("it keeps more values alive than a thread can spill");
  }

  void run(Block& block) {
    std::vector<Instruction> original = std::exchange(block.instructions, {});
    builder_.move_to(block.instructions);
    for (Instruction& instruction : original) {
      std::erase_if(copies_, [&](const auto& entry) {
        return !mentions(instruction, entry.first) && release(entry.first, entry.second);
      });
      for_each_register(instruction, [&](Operand& operand) { redirect(operand, instruction); });
      block.instructions.push_back(instruction);
    }
    std::erase_if(copies_, [&](const auto& entry) { return release(entry.first, entry.second); });
  }

 private:
  struct Copy {
    Operand block;
    bool dirty = false;
  };

  static bool mentions(const Instruction& instruction, uint32_t victim) {
    bool found = false;
    for_each_register(instruction, [&](const Operand& operand) { found |= operand.value == victim; });
    return found;
  }

  unsigned size_in_scratch(uint32_t victim) const { return std::max(program_.registers[victim].size(), register_size); }

  bool release(uint32_t victim, const Copy& copy) {
    if (copy.dirty) write_scratch(builder_, copy.block, offsets_[victim], size_in_scratch(victim));
    return true;
  }

  void redirect(Operand& operand, const Instruction& instruction) {
    const uint32_t victim = operand.value;
    if (!offsets_.contains(victim)) return;
    const bool is_written = &operand == &instruction.destination;
    if (!copies_.contains(victim)) {
      Register shape = program_.registers[victim];
      shape.group_size = std::max<unsigned>(shape.group_size, register_size);
      copies_[victim] = {builder_.new_register(shape, 0)};
      // All lanes are stored together, so those that the mask leaves alone must be loaded first if they matter.
      const bool starts_afresh = is_written && instruction.defines && !(shape.varying && shape.merged);
      if (!starts_afresh) read_scratch(builder_, copies_[victim].block, offsets_[victim], size_in_scratch(victim));
    }
    copies_[victim].dirty |= is_written && instruction.opcode != Opcode::undefined;
    operand.value = copies_[victim].block.value;
  }

  Program& program_;
  Builder builder_;
  std::map<uint32_t, uint32_t> offsets_;
  std::map<uint32_t, Copy> copies_;
};

}  // namespace

void spill(Program& program, const std::vector<uint32_t>& victims) {
  const size_t first_new = program.registers.size();
  Spiller spiller(program, victims);
  for (Block& block : program.blocks) spiller.run(block);
  for (size_t i = first_new; i < program.registers.size(); ++i) program.registers[i].spillable = false;
}

}  // namespace cruller::gen
