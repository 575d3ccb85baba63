#include "jit/cpu/vectorise/addresses.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "common/error.h"
#include "jit/cpu/item_function.h"
#include "jit/passes/address_spaces.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// The device leaves this many bytes unused on each side of a group's local memory.
constexpr uint64_t local_memory_slack = 256;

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

class Guesser {
 public:
  explicit Guesser(Packet& packet) : packet_(packet) {}

  std::optional<Offsets> guess(Value* value) {
    if (packet_.shapes.is_uniform(value)) return Offsets(packet_.lanes);
    if (const Shape& shape = packet_.shapes.of(value); shape.kind == Shape::linear) return shape.offsets;
    if (const auto [known, is_new] = guesses_.try_emplace(value); !is_new) return known->second;
    std::optional<Offsets> offsets = guess_anew(*cast<Instruction>(value));
    return guesses_[value] = std::move(offsets);
  }

 private:
  std::optional<Offsets> guess_anew(Instruction& instruction) {
    if (const auto terms = linear_terms(instruction)) {
      Offsets sum(packet_.lanes);
      for (const auto& [value, factor] : *terms) {
        const std::optional<Offsets> term = guess(value);
        if (!term) return {};
        add_scaled(sum, *term, factor, instruction.getType());
      }
      return sum;
    }
    if (isa<SelectInst, PHINode, MinMaxIntrinsic>(instruction) || match(&instruction, m_Intrinsic<Intrinsic::abs>())) {
      // Of a coordinate, its mirror image and a bound, the first is the likeliest.
      std::optional<Offsets> best;
      for (Value* choice : instruction.operands()) {
        if (choice->getType() != instruction.getType() || packet_.shapes.is_uniform(choice)) continue;
        if (std::optional<Offsets> offsets = guess(choice); offsets && (!best || offsets->back() > best->back()))
          best = offsets;
      }
      return best;
    }
    if (!isa<BinaryOperator, SExtInst, ZExtInst>(instruction)) return {};
    std::optional<Offsets> offsets = guess(instruction.getOperand(0));
    if (!offsets || isa<CastInst>(instruction)) return offsets;
    if (!packet_.shapes.is_uniform(instruction.getOperand(1))) return {};
    if (all_zero(*offsets)) return offsets;
    const APInt* constant = nullptr;
    match(instruction.getOperand(1), m_APInt(constant));
    auto in_steps_of = [&](unsigned shift, unsigned back) {
      for (int64_t& offset : *offsets) offset = offset >> shift << back;
      return offsets;
    };
    const bool is_large = !constant || constant->ugt(4 * packet_.lanes);
    switch (instruction.getOpcode()) {
      case Instruction::AShr:
      case Instruction::LShr:
        return constant && constant->ult(32) ? in_steps_of(constant->getZExtValue(), 0) : std::nullopt;
      case Instruction::SDiv:
      case Instruction::UDiv:
        if (constant && constant->isPowerOf2()) return in_steps_of(constant->logBase2(), 0);
        return is_large ? std::optional(Offsets(packet_.lanes)) : std::nullopt;
      case Instruction::SRem:
      case Instruction::URem: return is_large ? offsets : std::nullopt;
      case Instruction::And:
        if (!is_large || (constant && !constant->isShiftedMask())) return {};
        return constant ? in_steps_of(constant->countr_zero(), constant->countr_zero()) : offsets;
      default: return {};
    }
  }

  Packet& packet_;
  DenseMap<Value*, std::optional<Offsets>> guesses_;
};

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
  return Pattern(packet, packet.first(pointer), shape.offsets, size);
}

Value* Indexed::address(IRBuilder<>& builder, Value* index) const {
  return builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), scale), root, index);
}

std::optional<Indexed> as_indexed(Packet& packet, Value* pointer) {
  IRBuilder<>& builder = packet.builder;
  SmallVector<std::pair<Value*, int64_t>> terms;
  int64_t fixed = 0;
  while (!packet.shapes.is_uniform(pointer)) {
    if (!isa<GetElementPtrInst, AddrSpaceCastInst>(pointer)) return {};
    MapVector<Value*, APInt> indices;
    APInt constant(64, 0);
    if (auto* step = dyn_cast<GEPOperator>(pointer)) step->collectOffset(packet.layout, 64, indices, constant);
    for (const auto& [index, scale] : indices) terms.emplace_back(index, scale.getSExtValue());
    fixed += constant.getSExtValue();
    pointer = cast<User>(pointer)->getOperand(0);
  }
  Indexed result{packet.first(pointer), Constant::getNullValue(packet.widen(builder.getInt32Ty())), 8};
  for (const auto& [index, scale] : terms) result.scale = MinAlign(result.scale, scale);
  if (std::abs(fixed) < Shape::index_slack) {
    result.root = builder.CreatePtrAdd(result.root, builder.getInt64(std::exchange(fixed, 0)));
  }
  result.scale = MinAlign(result.scale, fixed);
  const int64_t unit = result.scale;
  result.indices = ConstantInt::get(result.indices->getType(), static_cast<uint32_t>(fixed / unit));
  for (const auto& [index, scale] : terms) {
    Value* factor = ConstantInt::get(result.indices->getType(), static_cast<uint32_t>(scale / unit));
    result.indices = builder.CreateAdd(builder.CreateMul(low_word(packet, index), factor), result.indices);
  }
  return result;
}

SmallVector<Value*> lane_addresses(Packet& packet, Value* pointer) {
  IRBuilder<>& builder = packet.builder;
  SmallVector<Value*> addresses;
  if (const auto pattern = packet.mask ? std::nullopt : known_pattern(packet, pointer, 0)) {
    for (int64_t offset : pattern->offsets)
      addresses.push_back(builder.CreatePtrAdd(pattern->base, builder.getInt64(offset)));
    return addresses;
  }
  const std::optional<Indexed> indexed = as_indexed(packet, pointer);
  Value* vector = indexed ? indexed->indices : packet.vector(pointer);
  if (packet.mask) {
    Value* active = builder.CreateBinaryIntrinsic(Intrinsic::cttz, packet.active_bits(), builder.getTrue());
    vector = packet.blend(packet.active(packet.mask), vector,
                          packet.broadcast(builder.CreateExtractElement(vector, active)));
  }
  for (unsigned lane = 0; lane < packet.lanes; ++lane) {
    Value* element = builder.CreateExtractElement(vector, lane);
    addresses.push_back(indexed ? indexed->address(builder, element) : element);
  }
  return addresses;
}

std::optional<Offsets> likely_offsets(Packet& packet, Value* pointer) { return Guesser(packet).guess(pointer); }

bool owns_whole_span(Packet& packet, Value* pointer, const Pattern& pattern) {
  if (pointer->getType()->getPointerAddressSpace() == local_space) return pattern.span() <= local_memory_slack;
  // Every lane has its own place in scratch, whether or not it has a work-item.
  return getUnderlyingObject(pointer, 0) == param(packet.region, Param::scratch) && pattern.is_contiguous();
}

bool can_mask(Packet& packet, uint64_t size) {
  return packet.options.isa.has_avx512() || (packet.options.isa.has_avx2() && size % 4 == 0);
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
