#include "jit/cpu/primitives/collectives.h"

#include <llvm/Analysis/VectorUtils.h>

#include "jit/ir/calls.h"

namespace cruller::jit {

using namespace llvm;

Combine combination_of(const CallInst& collective) {
  return static_cast<Combine>(cast<ConstantInt>(collective.getArgOperand(collective.arg_size() - 1))->getZExtValue());
}

Constant* identity(Combine how, Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  const bool is_float = type->isFPOrFPVectorTy();
  switch (how) {
    case Combine::signed_min:
      return is_float ? ConstantFP::getInfinity(type) : ConstantInt::get(type, APInt::getSignedMaxValue(bits));
    case Combine::signed_max:
      return is_float ? ConstantFP::getInfinity(type, true) : ConstantInt::get(type, APInt::getSignedMinValue(bits));
    case Combine::unsigned_min:
    case Combine::bit_and: return Constant::getAllOnesValue(type);
    default: return Constant::getNullValue(type);
  }
}

Value* combine(IRBuilder<>& builder, Combine how, Value* a, Value* b) {
  if (a->getType()->isFPOrFPVectorTy()) {
    if (how == Combine::add) return builder.CreateFAdd(a, b);
    return builder.CreateSelect(how == Combine::signed_min ? builder.CreateFCmpOLT(b, a) : builder.CreateFCmpOGT(b, a),
                                b, a);
  }
  switch (how) {
    case Combine::signed_min: return builder.CreateBinaryIntrinsic(Intrinsic::smin, a, b);
    case Combine::signed_max: return builder.CreateBinaryIntrinsic(Intrinsic::smax, a, b);
    case Combine::unsigned_min: return builder.CreateBinaryIntrinsic(Intrinsic::umin, a, b);
    case Combine::unsigned_max: return builder.CreateBinaryIntrinsic(Intrinsic::umax, a, b);
    case Combine::bit_and: return builder.CreateAnd(a, b);
    case Combine::bit_or: return builder.CreateOr(a, b);
    case Combine::bit_xor: return builder.CreateXor(a, b);
    default: return builder.CreateAdd(a, b);
  }
}

Value* fold_to(IRBuilder<>& builder, Combine how, Value* vector, unsigned width) {
  for (unsigned half = cast<FixedVectorType>(vector->getType())->getNumElements() / 2; half >= width; half /= 2) {
    vector = combine(builder, how, builder.CreateShuffleVector(vector, createSequentialMask(0, half, 0)),
                     builder.CreateShuffleVector(vector, createSequentialMask(half, half, 0)));
  }
  return vector;
}

Value* fold(IRBuilder<>& builder, Combine how, Value* vector) {
  Value* pair = fold_to(builder, how, vector, 2);
  return combine(builder, how, builder.CreateExtractElement(pair, uint64_t{0}), builder.CreateExtractElement(pair, 1));
}

Value* exclusive_scan(IRBuilder<>& builder, Combine how, Value* vector) {
  const unsigned width = cast<FixedVectorType>(vector->getType())->getNumElements();
  auto moved_up = [&](unsigned by) {
    return builder.CreateShuffleVector(identity(how, vector->getType()), vector,
                                       createSequentialMask(width - by, width, 0));
  };
  vector = moved_up(1);
  for (unsigned by = 1; by < width; by *= 2) vector = combine(builder, how, moved_up(by), vector);
  return vector;
}

void expand_collectives(Function& region) {
  for (std::string_view name : {accumulate_name, scan_name}) {
    for (CallInst* call : calls_to(region, name)) {
      IRBuilder<> builder(call);
      Value* total = call->getArgOperand(0);
      Value* before = builder.CreateLoad(call->getArgOperand(1)->getType(), total);
      builder.CreateStore(combine(builder, combination_of(*call), before, call->getArgOperand(1)), total);
      if (name == scan_name) call->replaceAllUsesWith(before);
      call->eraseFromParent();
    }
  }
}

}  // namespace cruller::jit
