#include "sim/eu/thread.h"

#include <bit>

#include "sim/functions/message.h"

namespace cruller::sim {
namespace {

constexpr uint64_t turn_length = 1 << 14;
/// Stands for i915's hang check.
constexpr uint64_t thread_instruction_limit = 1 << 28;
constexpr uint32_t kernel_size_limit = 1 << 26;

void wake_lanes(Thread& thread) {
  for (uint32_t rest = thread.waiting; rest; rest &= rest - 1) {
    const unsigned lane = std::countr_zero(rest);
    if (thread.lane_ip[lane] == thread.ip) thread.active |= 1U << lane;
  }
  thread.waiting &= ~thread.active;
}

/// False if the thread must wait.
bool step(Thread& thread, Code& code, Group& group) {
  const Instruction& in = code.at(thread.ip);
  if (in.awaited) wake_lanes(thread);
  switch (in.unit) {
    case Unit::alu:
      if (in.has_floats)
        group.float_mode.follow(thread.dword(place::control), in.execution_type == Type::df, group.chip);
      in.execute(thread, in, group.chip);
      break;
    case Unit::flow: execute_branch(thread, in, code); return true;
    case Unit::send: execute_send(thread, in, group); break;
    case Unit::other:
      if (in.opcode == Opcode::wait) {
        if (thread.dword(place::notification) == 0) return false;
        store(thread.at(place::notification), thread.dword(place::notification) - 1);
      }
  }
  thread.ip += in.length;
  return true;
}

}  // namespace

Instruction& Code::fetch(uint32_t ip) {
  if (ip % 8 != 0 || ip >= kernel_size_limit) throw Fault("a jump leaves the kernel");
  const uint64_t address = base_ + entry_ + ip;
  const auto first = load<uint64_t>(memory_.at(address, 8, Memory::Use::state));
  const bool compact = bits(first, 29, 29);
  const NativeBits native =
      compact ? expand(first, chip_) : load<NativeBits>(memory_.at(address, 16, Memory::Use::state));
  auto instruction = std::make_unique<Instruction>(decode(native, compact ? 8 : 16, chip_));
  check_rules(*instruction, chip_);
  if (instruction->unit == Unit::alu) {
    const Executor common_form = find_common_form(*instruction, chip_);
    instruction->execute = common_form ? common_form : execute_arithmetic;
    instruction->has_floats = is_float(instruction->execution_type) || is_float(instruction->destination.type);
  }
  if (decoded_.size() <= ip / 8) decoded_.resize(ip / 4 + 1);
  return *(decoded_[ip / 8] = std::move(instruction));
}

uint32_t Thread::test_flags(const Instruction& in) const {
  uint32_t mask = load<uint64_t>(registers.data() + place::flags) >> (16 * in.flag);
  if (in.predicate == 2 || in.predicate == 3) {  // .anyv and .allv
    const uint32_t other = dword(place::flags + 4);
    mask = in.predicate == 2 ? dword(place::flags) | other : dword(place::flags) & other;
  } else if (in.predicate > 3) {  // .any2h, .all2h, .any4h and so on
    const unsigned span = 1U << (in.predicate / 2 - 1);
    for (unsigned lane = 0; lane < 32; lane += span) {
      const uint32_t lanes = low_mask(span) << lane;
      const bool holds = in.predicate % 2 ? (mask & lanes) == lanes : (mask & lanes) != 0;
      mask = holds ? mask | lanes : mask & ~lanes;
    }
  }
  return (in.invert_predicate ? ~mask : mask) >> in.first_lane;
}

bool run_thread(Thread& thread, Code& code, Group& group) {
  uint64_t count = 0;
  try {
    while (!thread.ended && count < turn_length && step(thread, code, group)) ++count;
    thread.executed += count;
    if (thread.executed > thread_instruction_limit) throw Fault("the thread does not end");
  } catch (const Fault& fault) {
    throw Fault("instruction at byte ", thread.ip, ": ", fault.what());
  }
  group.counters.instructions += count;
  return count != 0;
}

}  // namespace cruller::sim
