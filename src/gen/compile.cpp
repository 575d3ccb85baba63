#include "gen/compile.h"

#include <algorithm>
#include <optional>

#include "common/error.h"
#include "gen/messages/images.h"
#include "gen/passes/passes.h"
#include "gen/select/selector.h"

namespace cruller::gen {
namespace {

/// Spilling needs room for one instruction's operands, of which a typed write's are the largest.
constexpr unsigned spill_room = 20;

/// A loop that lanes leave one by one runs for as long as its slowest. Unless it also waits for memory, which more
/// lanes hide, it gains nothing from 32.
bool has_ragged_arithmetic_loop(const Program& program) {
  for (size_t i = 0; i < program.blocks.size(); ++i) {
    const auto& instructions = program.blocks[i].instructions;
    if (instructions.empty() || !instructions.back().is_branch() || instructions.back().target > i) continue;
    const std::span loop(&program.blocks[instructions.back().target], &program.blocks[i] + 1);
    const auto lets_lanes_out = [&](const Block& block) {
      const Instruction* last = block.instructions.empty() ? nullptr : &block.instructions.back();
      return last && (last->opcode == Opcode::while_ || (last->opcode == Opcode::goto_ && last->target > i));
    };
    const auto sends = [](const Block& block) {
      return std::ranges::any_of(block.instructions, &Instruction::is_send);
    };
    if (std::ranges::any_of(loop, lets_lanes_out) && std::ranges::none_of(loop, sends)) return true;
  }
  return false;
}

/// Keeps the order that hides most latency among those that fit. False if none does.
bool schedule_and_allocate(Program& program, unsigned register_limit) {
  if (!allocate(program, register_limit).empty()) {
    Program thrifty = program;
    schedule(thrifty, Order::save_registers);
    if (!allocate(thrifty, register_limit).empty()) return false;
    program = std::move(thrifty);
  }
  for (const unsigned spare : {64, 32, 12}) {
    Program eager = program;
    schedule(eager, Order::hide_latency, spare);
    if (!allocate(eager, register_limit).empty()) continue;
    program = std::move(eager);
    break;
  }
  return true;
}

std::optional<Compiled> compile_for_lanes(Program program, const Request& request, bool is_last_resort) {
  remove_dead_code(program);
  fold_instructions(program);
  remove_dead_code(program);
  validate(program);
  coalesce(program);

  KernelCode code;
  place_payload(program, request.first_literal, code);
  const unsigned payload_end = 2 + code.local_id_count * std::max(program.lanes / 16, 1U) + code.constants.size() / 8;
  const unsigned limit =
      std::min(std::max(request.register_limit, payload_end + spill_room * program.lanes / 8), register_count);
  if (!schedule_and_allocate(program, limit)) {
    if (!is_last_resort) return {};
    for (auto victims = allocate(program, limit); !victims.empty(); victims = allocate(program, limit))
      spill(program, victims);
  }
  const uint64_t scratch_size = program.spill_size + uint64_t{request.private_size} * program.lanes;
  const uint32_t dispatched_size = request.generation.dispatched_scratch_size;
  if (program.spill_size > dispatched_size) throw Error("it keeps more values alive than a thread can spill");
  if (scratch_size > max_scratch_size) {
    if (!is_last_resort) return {};
    throw Error("it needs ", scratch_size / program.lanes, " bytes of private memory for each work-item, and Gen has ",
                max_scratch_size / program.lanes);
  }
  code.scratch_size = scratch_size;
  for_each_instruction(program, [&](const Instruction& instruction) {
    code.uses_barrier |= instruction.opcode == Opcode::wait;
    code.uses_sampler |= uses_sampler(instruction);
  });
  Compiled compiled{program, std::move(program), std::move(code)};
  split(compiled.program);
  if (request.generation.reads_flags_before_end) read_flags_before_end(compiled.program);
  if (scratch_size > dispatched_size) widen_scratch(compiled.program, scratch_size - dispatched_size);
  validate(compiled.program);
  return compiled;
}

}  // namespace

Compiled compile(llvm::Function& kernel, const Request& request) {
  if (request.min_lanes > request.generation.max_lanes) {
    throw Error("it asks for ", request.min_lanes, " lanes, and ", request.generation.target, " has at most ",
                request.generation.max_lanes);
  }
  const Uniformity uniformity(kernel);
  const std::vector<PlannedBlock> plan = plan_flow(uniformity, request.generation);
  for (unsigned lanes = std::min(request.max_lanes, request.generation.max_lanes);; lanes /= 2) {
    const bool is_last_resort = lanes <= request.min_lanes;
    Program program{.generation = &request.generation, .lanes = lanes};
    Selector(kernel, uniformity, program).run(plan);
    if (lanes == 32 && !is_last_resort && has_ragged_arithmetic_loop(program)) continue;
    if (auto compiled = compile_for_lanes(std::move(program), request, is_last_resort)) return std::move(*compiled);
  }
}

}  // namespace cruller::gen
