// Linear scan over dwords. A register is alive from its first mention to its last in the order of the code, and all
// through any loop that it enters or leaves. That covers every path of the thread, and so of each lane.
#include <algorithm>
#include <bit>
#include <optional>

#include "common/error.h"
#include "gen/passes/passes.h"

namespace cruller::gen {
namespace {

struct Life {
  uint32_t start = UINT32_MAX;
  uint32_t end = 0;
  float uses = 0;  ///< Weighted by the depth of loops.

  bool exists() const { return start <= end; }
};

std::vector<Life> find_lives(const Program& program) {
  std::vector<uint32_t> block_start = {0};
  std::vector<Life> loops;  // Inner ones first.
  std::vector<float> weight(program.blocks.size(), 1);
  for (size_t i = 0; i < program.blocks.size(); ++i) {
    const auto& instructions = program.blocks[i].instructions;
    block_start.push_back(block_start.back() + instructions.size());
    if (instructions.empty() || !instructions.back().is_branch() || instructions.back().target > i) continue;
    loops.push_back({block_start[instructions.back().target] + 1, block_start.back()});
    for (size_t inside = instructions.back().target; inside <= i; ++inside) weight[inside] *= 8;
  }
  std::vector<Life> lives(program.registers.size());
  uint32_t position = 0;
  for (size_t i = 0; i < program.blocks.size(); ++i) {
    for (const Instruction& instruction : program.blocks[i].instructions) {
      ++position;
      for_each_register(instruction, [&](const Operand& operand) {
        Life& life = lives[operand.value];
        life = {
            program.registers[operand.value].origin == Register::Origin::computed ? std::min(life.start, position) : 0,
            position, life.uses + weight[i]};
      });
    }
  }
  for (Life& life : lives) {
    for (const Life& loop : loops) {
      const bool overlaps = life.start <= loop.end && life.end >= loop.start;
      if (!overlaps || (life.start >= loop.start && life.end <= loop.end)) continue;
      life.start = std::min(life.start, loop.start);
      life.end = std::max(life.end, loop.end);
    }
  }
  return lives;
}

class Allocator {
 public:
  Allocator(Program& program, unsigned register_limit, bool rotate)
      : registers_(program.registers), lives_(find_lives(program)), limit_(register_limit), rotate_(rotate) {}

  std::vector<uint32_t> run() {
    std::vector<uint32_t> order;
    for (uint32_t i = 0; i < lives_.size(); ++i) {
      if (lives_[i].exists()) order.push_back(i);
    }
    std::ranges::sort(order, {}, [&](uint32_t i) { return std::pair(lives_[i].start, i); });
    for (const uint32_t next : order) {
      std::erase_if(active_, [&](uint32_t i) {
        if (lives_[i].end < lives_[next].start) mark(i, false);
        return lives_[i].end < lives_[next].start;
      });
      place(next);
    }
    return victims_;
  }

 private:
  void mark(uint32_t index, bool used) {
    const Register& shape = registers_[index];
    for (unsigned dword = shape.place / 4; dword < (shape.place + shape.size()) / 4; ++dword) {
      const unsigned bit = 1U << dword % 8;
      used ? used_[dword / 8] |= bit : used_[dword / 8] &= ~bit;
    }
  }

  /// Small values share registers, from the top down.
  std::optional<unsigned> find_dwords(unsigned count) const {
    for (const bool shared : {true, false}) {
      for (unsigned number = limit_; number-- > 0;) {
        if ((used_[number] != 0) != shared) continue;
        for (unsigned dword = 0; dword < 8; dword += count) {
          if (!(used_[number] >> dword & ((1U << count) - 1))) return number * register_size + dword * 4;
        }
      }
    }
    return {};
  }

  /// Going round the file keeps an instruction from waiting on a message that still reads its destination.
  std::optional<unsigned> find_registers(unsigned count) {
    const unsigned step = std::min(std::bit_floor(count), 4U);
    for (const unsigned alignment : {step, 1U}) {
      for (unsigned i = 0; i < limit_; ++i) {
        const unsigned first = (next_ + i) % limit_;
        if (first % alignment != 0 || first + count > limit_) continue;
        if (std::any_of(&used_[first], &used_[first] + count, [](uint8_t dwords) { return dwords != 0; })) continue;
        if (rotate_) next_ = first + count;
        return first * register_size;
      }
    }
    return {};
  }

  void place(uint32_t index) {
    Register& shape = registers_[index];
    active_.push_back(index);
    while (shape.origin == Register::Origin::computed) {
      const auto found =
          shape.size() < register_size ? find_dwords(shape.size() / 4) : find_registers(shape.size() / register_size);
      if (found) {
        shape.place = static_cast<int32_t>(*found);
        break;
      }
      const auto victim = std::ranges::max_element(active_, {}, [&](uint32_t i) {
        return registers_[i].spillable
                   ? static_cast<float>(registers_[i].size()) * (lives_[i].end - lives_[i].start) / lives_[i].uses
                   : -1;
      });
      if (!registers_[*victim].spillable) throw Error("it needs more than ", limit_, " registers at once");
      victims_.push_back(*victim);
      active_.erase(victim);
      if (victims_.back() == index) return;
      mark(victims_.back(), false);
    }
    mark(index, true);
  }

  std::vector<Register>& registers_;
  std::vector<Life> lives_;
  unsigned limit_;
  bool rotate_;
  unsigned next_ = 0;
  std::array<uint8_t, register_count> used_{};  ///< A bit for each dword.
  std::vector<uint32_t> active_;
  std::vector<uint32_t> victims_;
};

}  // namespace

std::vector<uint32_t> allocate(Program& program, unsigned register_limit) {
  if (Allocator(program, register_limit, true).run().empty()) return {};
  return Allocator(program, register_limit, false).run();
}

}  // namespace cruller::gen
