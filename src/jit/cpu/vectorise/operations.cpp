// Instructions that touch no memory.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/cpu/primitives/names.h"
#include "jit/cpu/vectorise/elements.h"
#include "jit/ir/calls.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// The first lane may be inactive, so nothing that the source promised of the value holds for it.
Value* first_lane_of(Packet& packet, Instruction& instruction) {
  IRBuilder<>& builder = packet.builder;
  if (is_call_to(instruction, lane_name)) return Constant::getNullValue(instruction.getType());
  if (instruction.getOpcode() == Instruction::Or)
    return builder.CreateAdd(packet.first(instruction.getOperand(0)), packet.first(instruction.getOperand(1)));
  Instruction* copy = instruction.clone();
  copy->dropPoisonGeneratingAnnotations();
  for (Use& use : copy->operands()) use.set(packet.first(use));
  return builder.Insert(copy);
}

/// No active lane divides by 0 (safe_division.h). Idle lanes that would now divide by 1.
Constant* harmless_divisors(Constant& divisors) {
  SmallVector<Constant*, 32> elements;
  for (unsigned i = 0; i < element_count(divisors.getType()); ++i) {
    auto* divisor = dyn_cast_or_null<ConstantInt>(divisors.getAggregateElement(i));
    elements.push_back(divisor && !divisor->isZero() ? divisor
                                                     : ConstantInt::get(divisors.getType()->getScalarType(), 1));
  }
  return ConstantVector::get(elements);
}

/// Whether some lane's signed division could overflow.
bool has_minus_one(Constant& divisors, Instruction::BinaryOps opcode) {
  const auto is_minus_one = [&](unsigned i) { return match(divisors.getAggregateElement(i), m_AllOnes()); };
  return (opcode == Instruction::SDiv || opcode == Instruction::SRem) &&
         any_of(seq(element_count(divisors.getType())), is_minus_one);
}

/// By a reciprocal, as Granlund and Montgomery give it ("Division by invariant integers using multiplication", figure
/// 4.1). Its scalar part leaves any loop in which the divisor stays the same.
Value* divide_by_uniform(Packet& packet, Value* dividends, Value* divisor, bool is_signed) {
  IRBuilder<>& builder = packet.builder;
  const auto magnitude = [&](Value* value) {
    return is_signed ? builder.CreateBinaryIntrinsic(Intrinsic::abs, value, builder.getFalse()) : value;
  };
  Value* const one = builder.getInt32(1);
  Value* by = builder.CreateBinaryIntrinsic(Intrinsic::umax, builder.CreateFreeze(magnitude(divisor)), one);
  Value* bits =
      builder.CreateSub(builder.getInt32(32),
                        builder.CreateBinaryIntrinsic(Intrinsic::ctlz, builder.CreateSub(by, one), builder.getFalse()));
  // In doubles, since LLVM moves a division of integers out of a loop only if its divisor is a constant. The quotient
  // is below 2^32, so it is at most one too high, which the product shows.
  Type* wide = builder.getInt64Ty();
  Value* wide_by = builder.CreateZExt(by, wide);
  Value* excess = builder.CreateShl(
      builder.CreateSub(builder.CreateShl(builder.getInt64(1), builder.CreateZExt(bits, wide)), wide_by), 32);
  Value* ratio = builder.CreateFDiv(builder.CreateSIToFP(excess, builder.getDoubleTy()),
                                    builder.CreateSIToFP(wide_by, builder.getDoubleTy()));
  Value* floor = builder.CreateFPToSI(ratio, wide);
  Value* factor = builder.CreateAdd(
      floor, builder.CreateZExt(builder.CreateICmpULE(builder.CreateMul(floor, wide_by), excess), wide));
  Value* first_shift = builder.CreateBinaryIntrinsic(Intrinsic::umin, bits, one);

  Value* n = magnitude(dividends);
  Value* factors =
      builder.CreateZExt(packet.broadcast(builder.CreateTrunc(factor, one->getType())), packet.widen(wide));
  Value* high = builder.CreateTrunc(
      builder.CreateLShr(builder.CreateMul(builder.CreateZExt(n, packet.widen(wide)), factors), 32), n->getType());
  Value* sum = builder.CreateAdd(builder.CreateLShr(builder.CreateSub(n, high), packet.broadcast(first_shift)), high);
  Value* quotient = builder.CreateLShr(sum, packet.broadcast(builder.CreateSub(bits, first_shift)));
  if (!is_signed) return quotient;
  Value* sign = builder.CreateAShr(builder.CreateXor(dividends, packet.broadcast(divisor)), 31);
  return builder.CreateSub(builder.CreateXor(quotient, sign), sign);
}

/// x86 has no vector division, but a double holds any quotient of 32-bit integers closely enough to truncate.
Value* widen_division(Packet& packet, BinaryOperator& division) {
  IRBuilder<>& builder = packet.builder;
  Value* a = packet.vector(division.getOperand(0));
  Value* b = packet.vector(division.getOperand(1));
  Type* type = a->getType();
  const auto opcode = division.getOpcode();
  // One bad divisor would spoil every lane, and an idle lane's may be anything.
  if (auto* divisors = dyn_cast<Constant>(b); divisors && !has_minus_one(*divisors, opcode))
    return builder.CreateBinOp(opcode, a, harmless_divisors(*divisors));
  const unsigned bits = type->getScalarSizeInBits();
  if (bits > 32)
    return builder.CreateBinOp(opcode, a, packet.blend(packet.active(packet.mask), b, ConstantInt::get(type, 1)));

  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const auto answer = [&](Value* quotient) {
    if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
    return builder.CreateSub(a, builder.CreateMul(quotient, b));
  };
  if (division.getType()->isIntegerTy(32) && packet.shapes.is_uniform(division.getOperand(1)))
    return answer(divide_by_uniform(packet, a, packet.first(division.getOperand(1)), is_signed));
  Type* real = type->getWithNewType(bits > 16 ? builder.getDoubleTy() : builder.getFloatTy());
  const auto to_real = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
  Value* ratio = builder.CreateFDiv(builder.CreateCast(to_real, a, real), builder.CreateCast(to_real, b, real));
  const auto to_whole = is_signed || bits < 32 ? Instruction::FPToSI : Instruction::FPToUI;
  return answer(builder.CreateTrunc(builder.CreateCast(to_whole, ratio, type->getWithNewBitWidth(32)), type));
}

/// The instruction rounds to nearest as it converts.
Value* round_to_int(Packet& packet, Value* floats) {
  return by_register(packet, floats,
                     [&](SmallVector<Value*>& part) { return packet.isa.round_to_int(packet.builder, part[0]); });
}

Value* widen_byte_differences(Packet& packet, Instruction& call) {
  return by_register(
      packet, {packet.vector(call.getOperand(0)), packet.vector(call.getOperand(1))},
      [&](SmallVector<Value*>& parts) { return packet.isa.sum_byte_differences(packet.builder, parts[0], parts[1]); });
}

Value* widen_cast(Packet& packet, CastInst& cast) {
  IRBuilder<>& builder = packet.builder;
  Value* operand = cast.getOperand(0);
  Type* type = packet.widen(cast.getType());
  const bool is_small = cast.getOpcode() == Instruction::FPToUI && type->getScalarSizeInBits() < 32;
  if ((is_small || cast.getOpcode() == Instruction::FPToSI) && type->getScalarSizeInBits() <= 32 &&
      operand->getType()->getScalarType()->isFloatTy()) {
    Value* unrounded = nullptr;
    const bool rounds = match(operand, m_Intrinsic<Intrinsic::roundeven>(m_Value(unrounded)));
    return builder.CreateTrunc(rounds ? round_to_int(packet, packet.vector(unrounded))
                                      : builder.CreateFPToSI(packet.vector(operand), type->getWithNewBitWidth(32)),
                               type);
  }
  // The signed forms are the cheaper, and are the same for an operand that is not negative.
  if (cast.getOpcode() == Instruction::UIToFP && cast.hasNonNeg()) {
    Value* narrow = nullptr;
    if (match(operand, m_ZExt(m_Value(narrow))) && operand->getType()->getScalarSizeInBits() > 32) {
      auto* extension = dyn_cast<Instruction>(operand);
      if (extension && extension->hasNonNeg()) operand = narrow;
    }
    return builder.CreateSIToFP(packet.vector(operand), type);
  }
  return builder.CreateCast(cast.getOpcode(), packet.vector(operand), type);
}

Value* widen_intrinsic(Packet& packet, IntrinsicInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  if (!isTriviallyVectorizable(id)) return nullptr;
  SmallVector<Value*> arguments;
  SmallVector<Type*> overloads;
  if (isVectorIntrinsicWithOverloadTypeAtArg(id, -1)) overloads.push_back(packet.widen(call.getType()));
  for (const auto& [i, argument] : enumerate(call.args())) {
    const bool is_scalar = isVectorIntrinsicWithScalarOpAtArg(id, i);
    if (is_scalar && !packet.shapes.is_uniform(argument)) return nullptr;
    arguments.push_back(is_scalar ? packet.first(argument) : packet.vector(argument));
    if (isVectorIntrinsicWithOverloadTypeAtArg(id, i)) overloads.push_back(arguments.back()->getType());
  }
  return packet.builder.CreateIntrinsic(id, overloads, arguments);
}

/// One element of a vector, from where it was put in if that is in sight.
Value* widen_element(Packet& packet, Value* vector, unsigned index) {
  if (Value* scalar = findScalarElement(vector, index)) return packet.vector(scalar);
  if (packet.shapes.is_uniform(vector))
    return packet.broadcast(packet.builder.CreateExtractElement(packet.first(vector), index));
  return take_element(packet, packet.vector(vector), index);
}

Value* widen_insertion(Packet& packet, InsertElementInst& insertion) {
  if (!isa<ConstantInt>(insertion.getOperand(2))) return nullptr;
  const unsigned count = element_count(insertion.getType());
  // Only the last of a chain is ever used whole.
  auto continues = [](User* user) { return isa<InsertElementInst>(user) && isa<ConstantInt>(user->getOperand(2)); };
  if (cast<ConstantInt>(insertion.getOperand(2))->uge(count) || all_of(insertion.users(), continues)) {
    return PoisonValue::get(packet.widen(insertion.getType()));
  }
  SmallVector<Value*> elements;
  for (unsigned i = 0; i < count; ++i) {
    Value* source = &insertion;
    uint64_t index = 0;
    while (match(source, m_InsertElt(m_Value(), m_Value(), m_ConstantInt(index))) && index != i)
      source = cast<User>(source)->getOperand(0);
    elements.push_back(widen_element(packet, source, i));
  }
  return join_elements(packet, elements);
}

Value* widen_shuffle(Packet& packet, ShuffleVectorInst& shuffle) {
  const int count = element_count(shuffle.getOperand(0)->getType());
  const int lanes = packet.lanes;
  if (Value* scalar = getSplatValue(&shuffle)) {
    return packet.builder.CreateShuffleVector(packet.vector(scalar),
                                              createReplicatedMask(element_count(shuffle.getType()), lanes));
  }
  SmallVector<int, 128> indices;
  for (int lane = 0; lane < lanes; ++lane) {
    for (int i : shuffle.getShuffleMask())
      indices.push_back(i < 0 ? i : (i / count * lanes + lane) * count + i % count);
  }
  return packet.builder.CreateShuffleVector(packet.vector(shuffle.getOperand(0)), packet.vector(shuffle.getOperand(1)),
                                            indices);
}

Value* widen_address(Packet& packet, GetElementPtrInst& step) {
  auto operand = [&](Value* value) {
    return packet.shapes.is_uniform(value) ? packet.first(value) : packet.vector(value);
  };
  return packet.builder.CreateGEP(step.getSourceElementType(), operand(step.getPointerOperand()),
                                  to_vector(map_range(step.indices(), operand)));
}

/// Null if the instruction has no vector form.
Value* vector_form(Packet& packet, Instruction& instruction) {
  IRBuilder<>& builder = packet.builder;
  auto operand = [&](unsigned i) { return packet.vector(instruction.getOperand(i)); };
  if (instruction.isIntDivRem()) return widen_division(packet, cast<BinaryOperator>(instruction));
  if (instruction.isBinaryOp())
    return builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), operand(0), operand(1));
  if (auto* conversion = dyn_cast<CastInst>(&instruction)) return widen_cast(packet, *conversion);
  switch (instruction.getOpcode()) {
    case Instruction::FNeg: return builder.CreateFNeg(operand(0));
    case Instruction::Freeze: return builder.CreateFreeze(operand(0));
    case Instruction::ICmp:
    case Instruction::FCmp: return builder.CreateCmp(cast<CmpInst>(instruction).getPredicate(), operand(0), operand(1));
    case Instruction::GetElementPtr: return widen_address(packet, cast<GetElementPtrInst>(instruction));
    case Instruction::InsertElement: return widen_insertion(packet, cast<InsertElementInst>(instruction));
    case Instruction::ShuffleVector: return widen_shuffle(packet, cast<ShuffleVectorInst>(instruction));
    case Instruction::ExtractValue:
      return builder.CreateExtractValue(operand(0), cast<ExtractValueInst>(instruction).getIndices());
    case Instruction::ExtractElement: {
      auto* index = dyn_cast<ConstantInt>(instruction.getOperand(1));
      if (!index || index->uge(element_count(instruction.getOperand(0)->getType()))) return nullptr;
      return widen_element(packet, instruction.getOperand(0), index->getZExtValue());
    }
    case Instruction::Select: {
      Value* condition = instruction.getOperand(0);
      if (condition->getType()->isVectorTy()) return builder.CreateSelect(operand(0), operand(1), operand(2));
      if (packet.shapes.is_uniform(condition))
        return builder.CreateSelect(packet.first(condition), operand(1), operand(2));
      return packet.blend(operand(0), operand(1), operand(2));
    }
    default:
      return isa<IntrinsicInst>(instruction) ? widen_intrinsic(packet, cast<IntrinsicInst>(instruction)) : nullptr;
  }
}

}  // namespace

void widen_operation(Packet& packet, Instruction& instruction) {
  IRBuilder<>& builder = packet.builder;
  if (is_call_to(instruction, byte_differences_name))
    return packet.define_vector(&instruction, widen_byte_differences(packet, instruction));
  const Shape& shape = packet.shapes.of(&instruction);
  if (shape.kind == Shape::linear) {
    Value* first = first_lane_of(packet, instruction);
    packet.define_first(&instruction, first);
    // A broadcast and an addition cost less than a multiplication, but more than any other one instruction.
    if (is_call_to(instruction, lane_name) || (shape.is_exact() && instruction.getOpcode() == Instruction::Mul)) {
      packet.define_vector(
          &instruction, builder.CreateAdd(packet.broadcast(first), offsets_constant(first->getType(), shape.offsets)));
      return;
    }
  }
  const IRBuilder<>::FastMathFlagGuard restore(builder);
  if (isa<FPMathOperator>(instruction)) builder.setFastMathFlags(instruction.getFastMathFlags());
  if (Value* vector = vector_form(packet, instruction)) return packet.define_vector(&instruction, vector);
  run_lane_by_lane(packet, instruction);
}

}  // namespace cruller::jit
