// Instructions in which every lane updates one place.
#include "jit/cpu/primitives/collectives.h"
#include "jit/cpu/vectorise/packet.h"
#include "jit/ir/calls.h"

namespace cruller::jit {
namespace {

using namespace llvm;

Value* of_active_lanes(Packet& packet, Value* value, Combine how) {
  Value* vector = packet.vector(value);
  return packet.blend(packet.active(packet.mask), vector, identity(how, vector->getType()));
}

std::optional<Combine> combination_of(const AtomicRMWInst& atomic) {
  switch (atomic.getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return Combine::add;
    case AtomicRMWInst::Min: return Combine::signed_min;
    case AtomicRMWInst::Max: return Combine::signed_max;
    case AtomicRMWInst::UMin: return Combine::unsigned_min;
    case AtomicRMWInst::UMax: return Combine::unsigned_max;
    case AtomicRMWInst::And: return Combine::bit_and;
    case AtomicRMWInst::Or: return Combine::bit_or;
    case AtomicRMWInst::Xor: return Combine::bit_xor;
    default: return {};
  }
}

}  // namespace

void widen_atomic(Packet& packet, AtomicRMWInst& atomic) {
  IRBuilder<>& builder = packet.builder;
  const std::optional<Combine> how = combination_of(atomic);
  if (!how || !packet.shapes.is_uniform(atomic.getPointerOperand())) return run_lane_by_lane(packet, atomic);
  ++packet.remarks["atomic that is done once for all lanes"];
  Value* values = of_active_lanes(packet, atomic.getValOperand(), *how);
  Value* before =
      packet.broadcast(builder.CreateAtomicRMW(atomic.getOperation(), packet.first(atomic.getPointerOperand()),
                                               fold(builder, *how, values), atomic.getAlign(), atomic.getOrdering()));
  Value* earlier = exclusive_scan(builder, *how, values);
  packet.define_vector(&atomic, atomic.getOperation() == AtomicRMWInst::Sub ? builder.CreateSub(before, earlier)
                                                                            : combine(builder, *how, before, earlier));
}

void widen_collective(Packet& packet, CallInst& call) {
  IRBuilder<>& builder = packet.builder;
  const Combine how = combination_of(call);
  Value* total = packet.first(call.getArgOperand(0));
  Value* values = of_active_lanes(packet, call.getArgOperand(1), how);
  const bool is_scan = is_call_to(call, scan_name);
  Value* part = is_scan ? fold(builder, how, values) : fold_to(builder, how, values, accumulator_width);
  Value* before = builder.CreateLoad(part->getType(), total);
  builder.CreateStore(combine(builder, how, before, part), total);
  if (is_scan)
    packet.define_vector(&call, combine(builder, how, packet.broadcast(before), exclusive_scan(builder, how, values)));
}

}  // namespace cruller::jit
