#include <bit>

#include "sim/eu/thread.h"

namespace cruller::sim {

void execute_branch(Thread& thread, const Instruction& in, Code& code) {
  const uint32_t next = thread.ip + in.length;
  const uint32_t jip = thread.ip + in.jip;
  const uint32_t uip = thread.ip + in.uip;
  const uint32_t predicate = thread.predicate(in);
  // One lane decides for all where ExecSize is 1.
  const uint32_t taken = thread.active & (in.lanes == 1 ? (predicate & 1 ? ~0U : 0) : predicate << in.first_lane);
  if (in.lanes > 1 && thread.active & ~(low_mask(in.lanes) << in.first_lane)) {
    throw Fault("a branch is narrower than the lanes that are enabled");
  }

  const auto park = [&](uint32_t lanes, uint32_t ip) {
    if (!lanes) return;
    code.at(ip).awaited = true;
    for (uint32_t rest = lanes; rest; rest &= rest - 1) thread.lane_ip[std::countr_zero(rest)] = ip;
    thread.waiting |= lanes;
    thread.active &= ~lanes;
  };
  const auto go_on_or_skip_to = [&](uint32_t ip) {
    bool wanted = thread.active != 0;
    for (uint32_t rest = thread.waiting; rest && !wanted; rest &= rest - 1) {
      wanted = thread.lane_ip[std::countr_zero(rest)] == next;
    }
    thread.ip = wanted ? next : ip;
  };
  const auto jump_if_any_to = [&](uint32_t ip) {
    if (taken) park(thread.active & ~taken, next);
    thread.ip = taken ? ip : next;
  };

  switch (in.opcode) {
    case Opcode::jmpi: thread.ip = predicate & 1 ? jip : next; return;
    case Opcode::while_: return jump_if_any_to(jip);
    case Opcode::if_: park(thread.active & ~taken, jip); break;
    case Opcode::else_: park(thread.active, in.writes_accumulator ? uip : jip); break;
    case Opcode::break_: park(taken, uip + code.at(uip).length); break;
    case Opcode::goto_:
      // Going forward, as with `if`, the lanes whose predicate is false are those that leave.
      if (in.writes_accumulator && taken) return jump_if_any_to(uip);
      if (!in.writes_accumulator) park(thread.active & ~taken, uip);
      break;
    case Opcode::cont:
    case Opcode::halt: park(taken, uip); break;
    case Opcode::call: store(thread.at(in.destination.origin), std::array{next, taken}); return jump_if_any_to(jip);
    case Opcode::ret: {
      const uint32_t back = thread.dword(in.sources[0].origin);
      park(taken, back);
      return go_on_or_skip_to(back);
    }
    default: break;  // endif and join only wake lanes, which arriving has done.
  }
  go_on_or_skip_to(jip);
}

}  // namespace cruller::sim
