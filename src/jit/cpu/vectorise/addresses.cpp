#include "jit/cpu/vectorise/addresses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "common/error.h"
#include "common/memory_limits.h"
#include "jit/analysis/linear_sums.h"
#include "jit/cpu/analysis/likely_offsets.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/item.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// How many bytes `pointer` lies after `anchor`, as an i64.
Value* distance_from(IRBuilder<>& builder, Value* anchor, Value* pointer) {
  Value* start = builder.CreatePtrToInt(anchor, builder.getInt64Ty());
  return builder.CreateSub(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), start);
}

/// The packet's form of `anchor_of`, in the address space of `pointer`.
Value* uniform_anchor(Packet& packet, Value* pointer) {
  Value* anchor = anchor_of(pointer);
  if (!anchor || !packet.shapes.is_uniform(anchor)) return nullptr;
  return packet.builder.CreateAddrSpaceCast(packet.first(anchor), pointer->getType());
}

/// An integer's low 32 bits in each lane, made without 64-bit vectors where that is possible.
Value* low_word(Packet& packet, Value* value, unsigned depth = 0) {
  IRBuilder<>& builder = packet.builder;
  Type* words = packet.widen(builder.getInt32Ty());
  if (packet.shapes.is_uniform(value))
    return packet.broadcast(builder.CreateSExtOrTrunc(packet.first(value), builder.getInt32Ty()));
  auto* instruction = cast<Instruction>(value);
  if (value->getType()->isIntegerTy(64) && depth < 6) {
    if (isa<ZExtInst, SExtInst>(value))
      return builder.CreateIntCast(packet.vector(instruction->getOperand(0)), words, isa<SExtInst>(value));
    uint64_t shift = 0;
    if (match(value, m_CombineOr(m_Add(m_Value(), m_Value()),
                                 m_CombineOr(m_Sub(m_Value(), m_Value()), m_Mul(m_Value(), m_Value())))) ||
        instruction->isBitwiseLogicOp() || (match(value, m_Shl(m_Value(), m_ConstantInt(shift))) && shift < 32)) {
      return builder.CreateBinOp(cast<BinaryOperator>(value)->getOpcode(),
                                 low_word(packet, instruction->getOperand(0), depth + 1),
                                 low_word(packet, instruction->getOperand(1), depth + 1));
    }
  }
  return builder.CreateSExtOrTrunc(packet.vector(value), words);
}

/// void (to, to_offsets, from, from_offsets, active bits)
Function& lane_copier(Module& module, uint64_t size) {
  const std::string name = concat("cruller.copy_lanes.", size);
  if (Function* known = module.getFunction(name)) return *known;
  IRBuilder<> builder(module.getContext());
  Type* pointer = builder.getPtrTy();
  Type* word = builder.getInt32Ty();
  Function& copier =
      *Function::Create(FunctionType::get(builder.getVoidTy(), {pointer, pointer, pointer, pointer, word}, false),
                        GlobalValue::InternalLinkage, name, module);
  copier.setDoesNotThrow();
  auto block = [&] { return BasicBlock::Create(module.getContext(), "", &copier); };
  BasicBlock *start = block(), *loop = block(), *done = block();
  BranchInst::Create(loop, start);
  ReturnInst::Create(module.getContext(), done);
  builder.SetInsertPoint(loop);
  PHINode* left = builder.CreatePHI(word, 2);
  Value* lane =
      builder.CreateZExt(builder.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder.getTrue()), builder.getInt64Ty());
  auto address = [&](unsigned base) {
    return builder.CreatePtrAdd(copier.getArg(base),
                                builder.CreateLoad(word, builder.CreateGEP(word, copier.getArg(base + 1), lane)));
  };
  builder.CreateAlignedStore(builder.CreateAlignedLoad(builder.getIntNTy(size * 8), address(2), Align(1)), address(0),
                             Align(1));
  Value* rest = builder.CreateAnd(left, builder.CreateSub(left, builder.getInt32(1)));
  left->addIncoming(copier.getArg(4), start);
  left->addIncoming(rest, loop);
  builder.CreateCondBr(builder.CreateIsNull(rest), done, loop);
  return copier;
}

Constant* offset_table(Module& module, const Offsets& offsets) {
  Constant* values = offsets_constant(Type::getInt32Ty(module.getContext()), offsets);
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getName().starts_with("cruller.offsets") && variable.getInitializer() == values) return &variable;
  }
  return new GlobalVariable(module, values->getType(), true, GlobalValue::PrivateLinkage, values, "cruller.offsets");
}

void for_each_lane(Packet& packet, Value* vector, function_ref<void(unsigned, Value*)> use) {
  IRBuilder<>& builder = packet.builder;
  if (packet.mask)
    vector = packet.blend(packet.active(packet.mask), vector, packet.broadcast(packet.first_active(vector)));
  // An element comes more cheaply from memory than from a register.
  AllocaInst* spilled = packet.temporary(vector->getType());
  packet.spill(vector, spilled);
  Type* type = vector->getType()->getScalarType();
  for (unsigned lane = 0; lane < packet.lanes; ++lane)
    use(lane, builder.CreateLoad(type, builder.CreateConstGEP1_32(type, spilled, lane), true));
}

}  // namespace

Pattern::Pattern(Packet& packet, Value* first, const Offsets& from_first, uint64_t size)
    : offsets(from_first), size(size) {
  const int64_t lowest = std::ranges::min(offsets);
  for (int64_t& offset : offsets) offset -= lowest;
  base = lowest == 0 ? first : packet.builder.CreatePtrAdd(first, packet.builder.getInt64(lowest));
}

std::optional<Pattern> known_pattern(Packet& packet, Value* pointer, uint64_t size) {
  const Shape& shape = packet.shapes.of(pointer);
  auto is_far = [](int64_t offset) { return offset < -(1 << 29) || offset > 1 << 29; };
  if (shape.kind != Shape::linear || any_of(shape.offsets, is_far)) return {};
  if (shape.is_exact() || !packet.mask) return Pattern(packet, packet.first(pointer), shape.offsets, size);

  // The first lane may be idle, and its index may have wrapped. Only the low half of its address can be trusted.
  Value* anchor = uniform_anchor(packet, pointer);
  if (!anchor || any_of(shape.offsets, [](int64_t offset) { return std::abs(offset) > index_slack; })) return {};
  IRBuilder<>& builder = packet.builder;
  Value* offset = builder.CreateTrunc(distance_from(builder, anchor, packet.first(pointer)), builder.getInt32Ty());
  return Pattern(packet, builder.CreatePtrAdd(anchor, offset), shape.offsets, size);
}

Value* Indexed::address(IRBuilder<>& builder, Value* index) const {
  return builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), scale), root, index);
}

std::optional<Indexed> as_indexed(Packet& packet, Value* pointer) {
  IRBuilder<>& builder = packet.builder;
  SmallVector<std::pair<Value*, int64_t>> terms;
  int64_t fixed = 0;
  while (!packet.shapes.is_uniform(pointer)) {
    const auto step = isa<FreezeInst>(pointer) ? std::nullopt : linear_sum(pointer, packet.layout);
    if (!step) return {};
    append_range(terms, drop_begin(step->terms));
    fixed += step->constant;
    pointer = step->terms[0].first;
  }
  Value* anchor = uniform_anchor(packet, pointer);
  if (!anchor) return {};
  Indexed result{anchor, nullptr, 8};
  for (const auto& [index, scale] : terms) result.scale = MinAlign(result.scale, scale);
  const int64_t unit = result.scale;
  // A small constant stays with the root, so that neighbours share their indices. All else must count from the anchor.
  const int64_t near = fixed > -index_slack / 2 && fixed < index_slack / 2 ? fixed : 0;
  Value* far = builder.getInt64(fixed - near);
  if (packet.first(pointer) != anchor)
    far = builder.CreateAdd(distance_from(builder, anchor, packet.first(pointer)), far);
  result.root =
      builder.CreatePtrAdd(anchor, builder.CreateAdd(builder.CreateAnd(far, unit - 1), builder.getInt64(near)));
  result.indices = packet.broadcast(builder.CreateTrunc(builder.CreateAShr(far, Log2_64(unit)), builder.getInt32Ty()));
  for (const auto& [index, scale] : terms) {
    Value* factor = ConstantInt::get(result.indices->getType(), static_cast<uint32_t>(scale / unit));
    result.indices = builder.CreateAdd(builder.CreateMul(low_word(packet, index), factor), result.indices);
  }
  result.indices = packet.settled(result.indices);
  return result;
}

std::optional<GuessedPattern> guess_pattern(Packet& packet, Value* pointer, uint64_t size,
                                            function_ref<bool(const Offsets&)> is_useful) {
  IRBuilder<>& builder = packet.builder;
  const auto offsets = packet.is_brief ? std::nullopt : likely_offsets(packet.shapes, packet.lanes, pointer);
  const auto indexed =
      offsets && !all_zero(*offsets) && is_useful(*offsets) ? as_indexed(packet, pointer) : std::nullopt;
  if (!indexed) return {};
  Offsets steps = *offsets;
  for (int64_t& step : steps) step /= static_cast<int64_t>(indexed->scale);
  Value* first = builder.CreateExtractElement(indexed->indices, uint64_t{0});
  Value* expected = builder.CreateAdd(packet.broadcast(first), offsets_constant(first->getType(), steps));
  Value* matches = builder.CreateSExt(builder.CreateICmpEQ(indexed->indices, expected), packet.full_mask()->getType());
  return GuessedPattern{Pattern(packet, indexed->address(builder, first), *offsets, size), packet.all(matches)};
}

Value* lies_in_one_page(IRBuilder<>& builder, Value* start, uint64_t size) {
  constexpr int32_t smallest_page = 4096;
  Value* in_page = builder.CreateAnd(builder.CreatePtrToInt(start, builder.getInt32Ty()), smallest_page - 1);
  return builder.CreateICmpSLE(in_page, builder.getInt32(smallest_page - static_cast<int32_t>(size)));
}

void for_each_address(Packet& packet, Value* pointer, AddressUser use) {
  IRBuilder<>& builder = packet.builder;
  if (const auto pattern = packet.mask ? std::nullopt : known_pattern(packet, pointer, 0)) {
    for (const auto& [lane, offset] : enumerate(pattern->offsets))
      use(lane, builder.CreatePtrAdd(pattern->base, builder.getInt64(offset)));
    return;
  }
  const std::optional<Indexed> indexed = as_indexed(packet, pointer);
  indexed ? for_each_address(packet, *indexed, use) : for_each_lane(packet, packet.vector(pointer), use);
}

void for_each_address(Packet& packet, const Indexed& indexed, AddressUser use) {
  for_each_lane(packet, indexed.indices,
                [&](unsigned lane, Value* index) { use(lane, indexed.address(packet.builder, index)); });
}

bool owns_whole_span(Packet& packet, Value* pointer, const Pattern& pattern) {
  if (pointer->getType()->getPointerAddressSpace() == local_space) return pattern.span() <= host_slack;
  // Every lane has its own place in scratch, whether or not it has a work-item.
  return getUnderlyingObject(pointer, 0) == param(packet.region, Param::scratch) && pattern.is_contiguous();
}

bool can_mask(Packet& packet, uint64_t size) {
  return packet.isa.has(Feature::mask_registers) || (packet.isa.has(Feature::masked_words) && size % 4 == 0);
}

Value* element_mask(Packet& packet, uint64_t size) {
  return packet.active(
      packet.builder.CreateShuffleVector(packet.mask, createReplicatedMask(size / MinAlign(size, 8), packet.lanes)));
}

void copy_active_lanes(Packet& packet, Value* to, const Offsets& to_offsets, Value* from, const Offsets& from_offsets,
                       uint64_t size) {
  IRBuilder<>& builder = packet.builder;
  Module& module = *packet.function.getParent();
  Function& copier = lane_copier(module, size);
  builder.CreateCall(&copier, {builder.CreateAddrSpaceCast(to, builder.getPtrTy()), offset_table(module, to_offsets),
                               builder.CreateAddrSpaceCast(from, builder.getPtrTy()),
                               offset_table(module, from_offsets), packet.active_bits()});
}

}  // namespace cruller::jit
