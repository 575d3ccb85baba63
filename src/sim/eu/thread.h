#pragma once

#include <array>
#include <memory>
#include <vector>

#include "sim/eu/instruction.h"
#include "sim/memory.h"
#include "sim/simulator.h"
#include "sim/support.h"

namespace cruller::sim {

/// A kernel's instructions, each decoded and checked when a thread first reaches it.
class Code {
 public:
  Code(const Chip& chip, const Conditions& conditions, Memory& memory, uint64_t base, uint32_t entry)
      : chip_(chip), conditions_(conditions), memory_(memory), base_(base), entry_(entry) {}

  /// From the entry to the end of the object that holds it.
  std::span<const uint8_t> bytes() const;

  /// `ip` counts bytes from the entry.
  Instruction& at(uint32_t ip) { return ip / 8 < decoded_.size() && decoded_[ip / 8] ? *decoded_[ip / 8] : fetch(ip); }

 private:
  Instruction& fetch(uint32_t ip);

  const Chip& chip_;
  const Conditions& conditions_;
  Memory& memory_;
  uint64_t base_;
  uint32_t entry_;
  std::vector<std::unique_ptr<Instruction>> decoded_;
};

/// One hardware thread. Control flow follows the manual's model: each lane has an instruction pointer of its own, and
/// is enabled while that equals the thread's.
struct Thread {
  alignas(32) std::array<uint8_t, place::end> registers;
  std::array<uint32_t, 32> lane_ip;  ///< Of the waiting lanes.
  uint32_t ip = 0;
  uint32_t active = 0;
  uint32_t waiting = 0;
  uint64_t executed = 0;
  bool ended = false;
  uint8_t unread = 0;  ///< What has been written and not read since, as in Instruction::flags_written.

  uint8_t* at(unsigned place) { return registers.data() + place; }
  uint32_t dword(unsigned place) const { return load<uint32_t>(registers.data() + place); }

  /// Of the instruction's own lanes, from bit 0.
  uint32_t predicate(const Instruction& in) const { return in.predicate == 0 ? ~0U : test_flags(in); }
  uint32_t test_flags(const Instruction& in) const;
  uint32_t execution_mask(const Instruction& in) const {
    return (in.no_mask ? ~0U : active >> in.first_lane) & low_mask(in.lanes);
  }
  void set_flags(const Instruction& in, uint32_t enabled, uint32_t mask) {
    const unsigned shift = 16 * in.flag + in.first_lane;
    const auto old = load<uint64_t>(at(place::flags));
    store(at(place::flags), (old & ~(uint64_t{enabled} << shift)) | uint64_t{mask & enabled} << shift);
  }
};

void execute_arithmetic(Thread& thread, const Instruction& in, const Chip& chip);
/// A quicker equal of execute_arithmetic for this instruction, or null.
Executor find_common_form(const Instruction& in, const Chip& chip);
void execute_branch(Thread& thread, const Instruction& in, Code& code);

}  // namespace cruller::sim
