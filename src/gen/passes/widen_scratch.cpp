// Ivy Bridge's volume 2 part 2, "Local Memory / Scratch Space": the dispatcher spaces threads at most 12 KiB apart, and
// a kernel that needs more adds its thread's id (FFTID) times the difference.
#include "gen/passes/passes.h"

namespace cruller::gen {

void widen_scratch(Program& program, uint32_t extra) {
  const Operand pointer{.file = File::general, .offset = 20};  // r0.5, whose low byte is the FFTID.
  const Operand distance{.file = File::general, .offset = (register_count - 1) * register_size};
  const auto scalar = [](Opcode opcode, const Operand& to, const Operand& a, const Operand& b) {
    return Instruction{.opcode = opcode, .no_mask = true, .destination = to, .sources = {a, b}};
  };
  auto& entry = program.blocks.front().instructions;
  entry.insert(entry.begin(), {scalar(Opcode::and_, distance, pointer, immediate(0xff)),
                               scalar(Opcode::mul, distance, distance, immediate((extra + 1023) / 1024, Type::uw)),
                               scalar(Opcode::shl, distance, distance, immediate(10)),
                               scalar(Opcode::add, pointer, pointer, distance)});
}

}  // namespace cruller::gen
