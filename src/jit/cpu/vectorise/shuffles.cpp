#include "jit/cpu/vectorise/packet.h"

namespace cruller::jit {

// Instruction selection makes one permutation of these, where the processor has it.
void widen_shuffle(Packet& packet, llvm::CallInst& call) {
  llvm::IRBuilder<>& builder = packet.builder;
  llvm::Value* values = builder.CreateFreeze(packet.vector(call.getArgOperand(0)));
  llvm::Value* lane = call.getArgOperand(1);
  const auto bounded = [&](llvm::Value* number) {
    return builder.CreateAnd(builder.CreateFreeze(number), packet.lanes - 1);
  };
  if (packet.shapes.is_uniform(lane)) {
    return packet.define_vector(&call,
                                packet.broadcast(builder.CreateExtractElement(values, bounded(packet.first(lane)))));
  }
  llvm::Value* lanes = bounded(packet.vector(lane));
  llvm::Value* result = llvm::PoisonValue::get(values->getType());
  for (unsigned i = 0; i < packet.lanes; ++i) {
    result = builder.CreateInsertElement(
        result, builder.CreateExtractElement(values, builder.CreateExtractElement(lanes, i)), i);
  }
  packet.define_vector(&call, result);
}

void widen_ballot(Packet& packet, llvm::CallInst& call) {
  llvm::IRBuilder<>& builder = packet.builder;
  llvm::Value* votes = builder.CreateFreeze(packet.vector(call.getArgOperand(0)));
  llvm::Value* bits = builder.CreateZExt(builder.CreateBitCast(votes, builder.getIntNTy(packet.lanes)), call.getType());
  packet.define_vector(&call, packet.broadcast(builder.CreateAnd(bits, packet.active_bits())));
}

}  // namespace cruller::jit
