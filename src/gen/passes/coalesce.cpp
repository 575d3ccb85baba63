#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>

#include <numeric>
#include <ranges>

#include "gen/passes/passes.h"

namespace cruller::gen {
namespace {

/// A payload is alive from its first write, so a value that is computed long before stays where it is.
constexpr size_t max_payload_lead = 48;

bool is_plain(const Program& program, const Operand& operand) {
  const Register& shape = program.registers[operand.value];
  return shape.origin == Register::Origin::computed && shape.size() == (shape.varying ? 4 * program.lanes : 4) &&
         shape.varying != operand.is_scalar() && operand.offset == 0;
}

/// Joins the two ends of each copy between plain registers, where they are never alive with different values.
class CopyJoiner {
 public:
  explicit CopyJoiner(Program& program) : program_(program), index_(program.registers.size(), none) {}

  void run() {
    find_copies();
    find_liveness();
    find_interference();
    leader_.resize(members_.size());
    std::iota(leader_.begin(), leader_.end(), 0);
    // Later copies first: those that close a loop run more often than those that enter it.
    for (const auto& [a, b] : std::views::reverse(copies_)) join(leader_of(a), leader_of(b));
    for_each_instruction(program_, [&](Instruction& instruction) {
      for_each_register(instruction, [&](Operand& operand) {
        if (index_[operand.value] != none) operand.value = members_[leader_of(index_[operand.value])];
      });
    });
  }

 private:
  static constexpr uint32_t none = UINT32_MAX;

  bool is_candidate(const Instruction& copy) const {
    return copy.is_copy() && copy.defines && is_plain(program_, copy.destination) &&
           is_plain(program_, copy.sources[0]);
  }

  void find_copies() {
    // A write with no mask would spoil the lanes that a joined register holds for another path.
    std::vector<bool> unmasked(program_.registers.size());
    for_each_instruction(program_, [&](const Instruction& instruction) {
      if (instruction.destination.is_register() && instruction.no_mask && instruction.lanes > 1)
        unmasked[instruction.destination.value] = true;
    });
    for_each_instruction(program_, [&](const Instruction& copy) {
      if (!is_candidate(copy) || unmasked[copy.destination.value] || unmasked[copy.sources[0].value]) return;
      for_each_register(copy, [&](const Operand& operand) {
        if (index_[operand.value] != none) return;
        index_[operand.value] = members_.size();
        members_.push_back(operand.value);
        scalars_.push_back(operand.is_scalar());
      });
      copies_.emplace_back(index_[copy.destination.value], index_[copy.sources[0].value]);
    });
  }

  uint32_t index_of(const Operand& operand) const { return operand.is_register() ? index_[operand.value] : none; }

  void step_back(const Instruction& instruction, llvm::BitVector& live) const {
    if (const uint32_t to = index_of(instruction.destination); to != none) live[to] = !instruction.defines;
    for (const Operand& source : instruction.sources) {
      if (index_of(source) != none) live.set(index_of(source));
    }
  }

  /// A lane follows only its own edges. Scalars have no mask, so they also follow the thread's.
  llvm::BitVector live_after(size_t index) const {
    const Block& block = program_.blocks[index];
    llvm::BitVector live(members_.size());
    const Instruction* branch =
        !block.instructions.empty() && block.instructions.back().is_branch() ? &block.instructions.back() : nullptr;
    if (index + 1 < program_.blocks.size()) {
      live = live_before_[index + 1];
      if (branch && branch->predicate == Predicate::none) block.lanes_wait ? live &= scalars_ : live.reset();
    }
    if (branch) live |= live_before_[branch->target];
    return live;
  }

  void find_liveness() {
    live_before_.assign(program_.blocks.size(), llvm::BitVector(members_.size()));
    for (bool changed = true; std::exchange(changed, false);) {
      for (size_t i = program_.blocks.size(); i-- > 0;) {
        llvm::BitVector live = live_after(i);
        for (const Instruction& instruction : std::views::reverse(program_.blocks[i].instructions))
          step_back(instruction, live);
        changed |= live != live_before_[i];
        live_before_[i] = std::move(live);
      }
    }
  }

  /// For each instruction of a block that is a copy, the registers that already hold what it copies.
  std::vector<std::vector<uint32_t>> find_equals(const Block& block) const {
    std::vector<std::vector<uint32_t>> equals(block.instructions.size());
    std::vector<std::vector<uint32_t>> holders;
    llvm::DenseMap<uint32_t, size_t> held;  // From a member to its place in `holders`.
    for (size_t i = 0; i < equals.size(); ++i) {
      const Instruction& instruction = block.instructions[i];
      const uint32_t to = index_of(instruction.destination);
      if (to == none) continue;
      if (held.contains(to)) std::erase(holders[held[to]], to);
      held.erase(to);
      const uint32_t from = is_candidate(instruction) ? index_of(instruction.sources[0]) : none;
      if (from == none) continue;
      if (held.try_emplace(from, holders.size()).second) holders.push_back({from});
      const size_t value = held[from];
      equals[i] = holders[value];
      holders[held[to] = value].push_back(to);
    }
    return equals;
  }

  void find_interference() {
    conflicts_.resize(members_.size());
    for (size_t i = 0; i < program_.blocks.size(); ++i) {
      llvm::BitVector live = live_after(i);
      const auto equals = find_equals(program_.blocks[i]);
      for (size_t at = equals.size(); at-- > 0;) {
        const Instruction& instruction = program_.blocks[i].instructions[at];
        const uint32_t to = index_of(instruction.destination);
        const auto conflict = [&](uint32_t other) {
          if (other == none || other == to || scalars_[other] != scalars_[to]) return;
          conflicts_[to].insert(other);
          conflicts_[other].insert(to);
        };
        if (to != none && instruction.opcode != Opcode::undefined) {
          for (const uint32_t other : live.set_bits()) {
            if (!llvm::is_contained(equals[at], other)) conflict(other);
          }
          if (instruction.opcode == Opcode::shuffle) conflict(index_of(instruction.sources[0]));
        }
        step_back(instruction, live);
      }
    }
  }

  uint32_t leader_of(uint32_t member) {
    while (leader_[member] != member) member = leader_[member] = leader_[leader_[member]];
    return member;
  }

  void join(uint32_t a, uint32_t b) {
    if (conflicts_[a].size() < conflicts_[b].size()) std::swap(a, b);
    if (a == b || llvm::any_of(conflicts_[b], [&](uint32_t other) { return leader_of(other) == a; })) return;
    leader_[b] = a;
    conflicts_[a].insert(conflicts_[b].begin(), conflicts_[b].end());
    program_.registers[members_[a]].merged |= program_.registers[members_[b]].merged;
  }

  Program& program_;
  std::vector<uint32_t> index_;  ///< Of a register among the members.
  std::vector<uint32_t> members_;
  std::vector<std::pair<uint32_t, uint32_t>> copies_;
  llvm::BitVector scalars_;
  std::vector<llvm::BitVector> live_before_;
  std::vector<llvm::DenseSet<uint32_t>> conflicts_;
  std::vector<uint32_t> leader_;
};

/// Computes a value in its place in a payload, where that copy is its last use and all the rest is arithmetic.
void compute_in_payloads(Program& program) {
  std::vector<unsigned> mentions(program.registers.size());
  for_each_instruction(program, [&](const Instruction& instruction) {
    for_each_register(instruction, [&](const Operand& operand) { ++mentions[operand.value]; });
  });
  for (Block& block : program.blocks) {
    auto& instructions = block.instructions;
    for (size_t at = 0; at < instructions.size(); ++at) {
      const Operand place = instructions[at].destination;
      const Operand value = instructions[at].sources[0];
      if (!instructions[at].is_copy() || is_plain(program, place) || !is_plain(program, value) ||
          program.registers[value.value].merged)
        continue;
      const Register& payload = program.registers[place.value];
      std::vector<Operand*> found;
      size_t first = at + 1;
      bool fits = true;
      while (fits && found.size() < mentions[value.value] && first > 0 && at - (first - 1) <= max_payload_lead) {
        Instruction& instruction = instructions[--first];
        for_each_register(instruction, [&](Operand& operand) {
          if (operand.value == place.value && first != at && instruction.lanes == 8 && instruction.no_mask &&
              value.is_scalar())
            fits = false;  // The payload's header is written whole, over the scalar's place.
          if (operand.value != value.value) return;
          found.push_back(&operand);
          fits &= !instruction.is_send() && instruction.opcode != Opcode::shuffle && operand.stride == value.stride &&
                  (value.is_scalar() || !instruction.no_mask);
        });
      }
      // In narrower groups each instruction is split further, which only a single writer repays.
      if (!fits || found.size() < mentions[value.value] ||
          (payload.group_lanes < 16 && program.lanes > 8 && found.size() > 2))
        continue;
      for (Operand* operand : found) {
        operand->value = place.value;
        operand->offset += place.offset;
      }
      bool written = false;
      for (size_t i = first; i <= at; ++i)
        written |= instructions[i].destination.is_register() && instructions[i].destination.value == place.value &&
                   instructions[i].defines && i != first;
      for (size_t i = first; i <= at; ++i) {
        if (instructions[i].destination.is_register() && instructions[i].destination.value == place.value)
          instructions[i].defines = written && i == first;
      }
    }
  }
}

}  // namespace

void coalesce(Program& program) {
  const auto remove_idle_copies = [&] {
    for (Block& block : program.blocks) {
      std::erase_if(block.instructions,
                    [](const Instruction& copy) { return copy.is_copy() && copy.destination == copy.sources[0]; });
    }
  };
  CopyJoiner(program).run();
  remove_idle_copies();
  compute_in_payloads(program);
  remove_idle_copies();
}

}  // namespace cruller::gen
