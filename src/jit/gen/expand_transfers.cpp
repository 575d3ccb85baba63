#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "jit/gen/lowering.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// A copy or a fill of more units than this is a loop.
constexpr uint64_t max_unrolled_units = 32;

void expand_transfer(MemIntrinsic& call) {
  IRBuilder<> builder(&call);
  auto* copy = dyn_cast<MemTransferInst>(&call);
  const auto* known = dyn_cast<ConstantInt>(call.getLength());
  const Align alignment =
      std::min(call.getDestAlign().valueOrOne(), copy ? copy->getSourceAlign().valueOrOne() : Align(4));
  const uint64_t unit = known ? MinAlign(known->getZExtValue(), 4) : 1;
  Type* type = builder.getIntNTy(8 * unit);
  const Align unit_alignment = std::min(alignment, Align(unit));
  const auto read = [&](Value* index) -> Value* {
    if (copy)
      return builder.CreateAlignedLoad(type, builder.CreateGEP(type, copy->getRawSource(), index), unit_alignment,
                                       call.isVolatile());
    return builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(call).getValue(), type),
                             ConstantInt::get(type, APInt::getSplat(8 * unit, APInt(8, 1))));
  };
  const auto write = [&](Value* index, Value* value) {
    builder.CreateAlignedStore(value, builder.CreateGEP(type, call.getRawDest(), index), unit_alignment,
                               call.isVolatile());
  };
  if (known && known->getZExtValue() / unit <= max_unrolled_units) {
    SmallVector<Value*> values;
    while (values.size() < known->getZExtValue() / unit) values.push_back(read(builder.getInt32(values.size())));
    for (unsigned i = 0; i < values.size(); ++i) write(builder.getInt32(i), values[i]);
  } else {
    Value* count = builder.CreateLShr(builder.CreateZExtOrTrunc(call.getLength(), builder.getInt32Ty()), Log2_64(unit));
    Instruction* start = known ? &call : SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), &call, false);
    auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, start);
    builder.SetInsertPoint(body);
    if (isa<MemMoveInst>(call)) {
      Value* from = builder.CreatePtrToInt(copy->getRawSource(), builder.getInt32Ty());
      Value* backwards = builder.CreateICmpULT(from, builder.CreatePtrToInt(call.getRawDest(), builder.getInt32Ty()));
      index = builder.CreateSelect(backwards, builder.CreateAdd(count, builder.CreateNot(index)), index);
    }
    write(index, read(index));
  }
  call.eraseFromParent();
}

}  // namespace

void expand_transfers(Function& kernel) {
  std::vector<MemIntrinsic*> calls;
  for (Instruction& instruction : instructions(kernel)) {
    if (auto* call = dyn_cast<MemIntrinsic>(&instruction)) calls.push_back(call);
  }
  for (MemIntrinsic* call : calls) expand_transfer(*call);
}

}  // namespace cruller::jit
