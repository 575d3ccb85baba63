// The passes over the machine IR, in the order in which they run. docs/gen.md describes each.
#pragma once

#include "gen/ir/ir.h"

namespace cruller::gen {

void remove_dead_code(Program& program);
/// Drops a `cmp` whose result the flag still holds, and folds a comparison with zero, or a saturating copy, into the
/// instruction that computes the value.
void fold_instructions(Program& program);
/// Removes copies: those of phis, and those into payloads.
void coalesce(Program& program);

enum class Order : uint8_t {
  hide_latency,    ///< Starts messages early, while there are registers to spare.
  save_registers,  ///< Finishes each expression before it starts another.
};
/// To hide latency, it may keep up to `spare_registers` more alive than the present order does.
void schedule(Program& program, Order order, unsigned spare_registers = 0);

/// Places what the thread is given, as common/gen_abi.h says, and fills in the fields of `code` that describe it.
/// `first_literal` is the index among the launch's inputs of the first of KernelCode::literals.
void place_payload(Program& program, uint32_t first_literal, KernelCode& code);
/// Places every other register in the first `register_limit`. Returns those that must be spilled first, if any.
std::vector<uint32_t> allocate(Program& program, unsigned register_limit);
void spill(Program& program, const std::vector<uint32_t>& victims);

/// Leaves only the hardware's own registers and instructions, each no wider than its rules allow.
void split(Program& program);
/// Reads each flag that the thread may otherwise end without reading.
void read_flags_before_end(Program& program);
/// Starts the thread by moving its scratch pointer, so that each thread has `extra` more bytes, rounded up to KiB.
void widen_scratch(Program& program, uint32_t extra);

// Between passes.

/// Throws Error, naming the instruction, if the program breaks a rule of the IR or, once split, of the hardware.
void validate(const Program& program);

}  // namespace cruller::gen
