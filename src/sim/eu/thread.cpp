#include "sim/eu/thread.h"

#include <unistd.h>

namespace cruller::sim {
namespace {

constexpr uint32_t kernel_size_limit = 1 << 26;

/// Flips a bit of each result: a float's highest of the fraction, or an integer's lowest. A comparison is inverted.
void execute_wrongly(Thread& thread, const Instruction& in, const Chip& chip) {
  const uint32_t enabled = thread.execution_mask(in) & (in.opcode == Opcode::sel ? ~0U : thread.predicate(in));
  execute_arithmetic(thread, in, chip);
  const Operand& to = in.destination;
  if (in.opcode == Opcode::cmp)
    thread.set_flags(in, enabled, ~(load<uint64_t>(thread.at(place::flags)) >> (16 * in.flag + in.first_lane)));
  if (to.file != File::general || to.indirect) return;
  const unsigned bit = to.type == Type::f ? 22 : to.type == Type::df ? 51 : 0;
  for (unsigned lane = 0; lane < in.lanes; ++lane) {
    if (enabled >> lane & 1) *thread.at(to.origin + to.offsets[lane] + bit / 8) ^= 1 << bit % 8;
  }
}

void execute_hang(Thread&, const Instruction&, const Chip&) { throw Fault("the simulator was told to hang here"); }

/// As a machine does whose GPU cannot be reset.
void execute_freeze(Thread&, const Instruction&, const Chip&) {
  for (;;) pause();
}

}  // namespace

std::span<const uint8_t> Code::bytes() const {
  const uint8_t* first = memory_.at(base_ + entry_, 8, Memory::Use::state);
  return memory_.recent_object().subspan(first - memory_.recent_object().data());
}

Instruction& Code::fetch(uint32_t ip) {
  if (ip % 8 != 0 || ip >= kernel_size_limit) throw Fault("a jump leaves the kernel");
  const auto read = [&](uint32_t at) {
    const uint8_t* bytes = memory_.at(base_ + entry_ + at, 8, Memory::Use::state);
    return decode(is_compacted(bytes) ? bytes : memory_.at(base_ + entry_ + at, 16, Memory::Use::state), chip_);
  };
  auto instruction = std::make_unique<Instruction>(read(ip));
  check_rules(*instruction, chip_);
  if (instruction->opcode == Opcode::math) check_succession(*instruction, read(ip + instruction->length), chip_);
  if (instruction->unit == Unit::alu) {
    const Executor common_form = find_common_form(*instruction, chip_);
    instruction->execute = common_form ? common_form : execute_arithmetic;
    instruction->has_floats = is_float(instruction->execution_type) || is_float(instruction->destination.type);
    if (conditions_.sabotage != Conditions::Sabotage::none && mnemonic_of(*instruction) == conditions_.victim) {
      instruction->execute =
          std::array{execute_wrongly, execute_hang, execute_freeze}[static_cast<int>(conditions_.sabotage) - 1];
    }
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

}  // namespace cruller::sim
