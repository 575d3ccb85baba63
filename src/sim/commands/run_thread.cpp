// Gives each instruction of a thread to the EU, or to a shared function.
#include <bit>

#include "sim/commands/streamer.h"

namespace cruller::sim {
namespace {

constexpr uint64_t longest_turn = 1 << 14;
/// Ends a hang sooner than the watchdog would.
constexpr uint64_t thread_instruction_limit = 1 << 28;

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
  thread.unread = (thread.unread & ~in.flags_read) | in.flags_written;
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

uint64_t run_thread(Thread& thread, Code& code, Group& group) {
  // Turns of every length from 4 instructions up, so that threads meet in many ways and the simulator stays quick.
  const uint64_t turn_length = longest_turn >> group.chance.below(13);
  uint64_t count = 0;
  try {
    while (!thread.ended && count < turn_length && step(thread, code, group)) ++count;
    if (count == longest_turn) land_posted_writes(thread, group);
    thread.executed += count;
    if (thread.executed > thread_instruction_limit) throw Fault("the thread does not end");
  } catch (const Fault& fault) {
    throw Fault("instruction at byte ", thread.ip, ": ", fault.what());
  }
  group.counters.instructions += count;
  return count;
}

}  // namespace cruller::sim
