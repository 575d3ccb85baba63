// Orders the instructions of each block, before registers are allocated.
#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "gen/passes/passes.h"

namespace cruller::gen {
namespace {

/// Instructions move only within runs of this length, which keeps the time linear.
constexpr size_t max_run_length = 1024;

/// Rough cycles until the result can be read.
unsigned latency_of(const Instruction& instruction) {
  return instruction.is_send() ? 200 : instruction.opcode == Opcode::math ? 24 : 12;
}

struct Node {
  std::vector<uint32_t> before;
  std::vector<uint32_t> after;
  unsigned waits_for = 0;
  unsigned ready_time = 0;
  unsigned height = 0;  ///< The longest path to the end, in cycles.
  bool done = false;
};

/// Orders the readers and writers of one register, a flag, or memory.
struct Resource {
  std::vector<uint32_t> writer;  ///< At most one.
  std::vector<uint32_t> readers;
};

class Scheduler {
 public:
  Scheduler(const Program& program, std::span<Instruction> run) : program_(program), run_(run), nodes_(run.size()) {
    find_dependencies();
  }

  /// `spare` is how many more bytes of registers may be alive than in the present order.
  void hide_latency(int spare) {
    for (size_t i = nodes_.size(); i-- > 0;) {
      for (const uint32_t next : nodes_[i].after) nodes_[i].height = std::max(nodes_[i].height, nodes_[next].height);
      nodes_[i].height += latency_of(run_[i]);
    }
    std::vector<uint32_t> ready;
    for (uint32_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].waits_for == 0) ready.push_back(i);
    }
    unsigned time = 0;
    int borrowed = 0;  // By the instructions that have gone ahead of the first that is left.
    for (uint32_t first = 0; first < nodes_.size();) {
      const auto rank = [&](uint32_t i) {
        const bool fits = i == first || borrowed + new_bytes(i) <= spare;
        return std::tuple(fits, -static_cast<int>(std::max(nodes_[i].ready_time, time)), nodes_[i].height,
                          -static_cast<int>(i));
      };
      const auto best = std::ranges::max_element(ready, {}, rank);
      const uint32_t chosen = *best;
      ready.erase(best);
      time = std::max(time, nodes_[chosen].ready_time) + std::max(run_[chosen].lanes / 4, 2);
      order_.push_back(chosen);
      nodes_[chosen].done = true;
      for (const uint32_t next : nodes_[chosen].after) {
        nodes_[next].ready_time = std::max(nodes_[next].ready_time, time + latency_of(run_[chosen]));
        if (--nodes_[next].waits_for == 0) ready.push_back(next);
      }
      borrowed += new_bytes(chosen);
      while (first < nodes_.size() && nodes_[first].done) borrowed -= new_bytes(first++);
    }
    apply();
  }

  /// Depth first from each instruction that nothing here depends on.
  void save_registers() {
    std::vector<std::pair<uint32_t, size_t>> stack;
    for (uint32_t root = 0; root < nodes_.size(); ++root) {
      if (nodes_[root].after.empty() || run_[root].effect == Effect::writes) stack.emplace_back(root, 0);
      while (!stack.empty()) {
        auto& [node, visited] = stack.back();
        if (!nodes_[node].done && visited < nodes_[node].before.size()) {
          const uint32_t earlier = nodes_[node].before[visited++];
          stack.emplace_back(earlier, 0);
          continue;
        }
        if (!std::exchange(nodes_[node].done, true)) order_.push_back(node);
        stack.pop_back();
      }
    }
    apply();
  }

 private:
  int new_bytes(uint32_t i) const {
    return run_[i].defines && run_[i].destination.is_register()
               ? static_cast<int>(program_.registers[run_[i].destination.value].size())
               : 0;
  }

  void find_dependencies() {
    std::unordered_map<uint32_t, Resource> registers;
    std::array<Resource, 2> flags;
    Resource memory;
    for (uint32_t i = 0; i < run_.size(); ++i) {
      std::vector<uint32_t>& before = nodes_[i].before;
      const auto use = [&](Resource& resource, bool writes) {
        before.insert(before.end(), resource.writer.begin(), resource.writer.end());
        if (!writes) return resource.readers.push_back(i);
        before.insert(before.end(), resource.readers.begin(), resource.readers.end());
        resource = {{i}, {}};
      };
      const Instruction& instruction = run_[i];
      for_each_register(instruction, [&](const Operand& operand) {
        use(registers[operand.value], &operand == &instruction.destination);
      });
      if (instruction.writes_flag() || instruction.predicate != Predicate::none)
        use(flags[instruction.flag], instruction.writes_flag());
      if (instruction.effect != Effect::none) use(memory, instruction.effect == Effect::writes);
      std::erase(before, i);
      std::ranges::sort(before);
      before.erase(std::ranges::unique(before).begin(), before.end());
      nodes_[i].waits_for = before.size();
      for (const uint32_t earlier : before) nodes_[earlier].after.push_back(i);
    }
  }

  void apply() {
    const std::vector<Instruction> original(run_.begin(), run_.end());
    for (size_t i = 0; i < order_.size(); ++i) run_[i] = original[order_[i]];
  }

  const Program& program_;
  std::span<Instruction> run_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> order_;
};

}  // namespace

void schedule(Program& program, Order order, unsigned spare_registers) {
  for (Block& block : program.blocks) {
    std::span<Instruction> rest = block.instructions;
    // A write of the control register governs all the arithmetic after it.
    while (!rest.empty() && (rest.front().is_flow() || rest.front().destination == architecture(cr0, Type::ud)))
      rest = rest.subspan(1);
    if (!rest.empty() && rest.back().is_flow()) rest = rest.first(rest.size() - 1);
    while (!rest.empty()) {
      const size_t length = std::min(rest.size(), max_run_length);
      Scheduler scheduler(program, rest.first(length));
      order == Order::hide_latency ? scheduler.hide_latency(static_cast<int>(spare_registers * register_size))
                                   : scheduler.save_registers();
      rest = rest.subspan(length);
    }
  }
}

}  // namespace cruller::gen
