#include "sim/eu/thread.h"

namespace cruller::sim {
namespace {

constexpr uint32_t kernel_size_limit = 1 << 26;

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

}  // namespace cruller::sim
