#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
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

class AccessSplitter {
 public:
  explicit AccessSplitter(Instruction& access)
      : builder_(&access),
        layout_(access.getDataLayout()),
        access_(access),
        pointer_(getLoadStorePointerOperand(&access)) {}

  /// Stores `value` if there is one, and otherwise returns what it loads.
  Value* transfer(Type* type, Value* value, uint64_t offset) {
    if (type->isAggregateType() || (type->isVectorTy() && type->getScalarSizeInBits() % 8 == 0))
      return each_element(type, value, offset);
    if (type->isIntegerTy(8) || type->isIntegerTy(16) || type->isIntegerTy(32)) return piece(type, value, offset);
    if (type->isPointerTy() && !value)
      return builder_.CreateIntToPtr(piece(builder_.getInt32Ty(), nullptr, offset), type);
    const uint64_t size = layout_.getTypeStoreSize(type);
    const uint64_t unit = MinAlign(size, 4);
    Type* exact = builder_.getIntNTy(layout_.getTypeSizeInBits(type));
    Type* whole = builder_.getIntNTy(8 * size);
    Type* pieces = size == unit ? whole : FixedVectorType::get(builder_.getIntNTy(8 * unit), size / unit);
    if (value)
      return transfer(
          pieces,
          builder_.CreateBitCast(builder_.CreateZExt(builder_.CreateBitOrPointerCast(value, exact), whole), pieces),
          offset);
    return builder_.CreateBitCast(
        builder_.CreateTrunc(builder_.CreateBitCast(transfer(pieces, nullptr, offset), whole), exact), type);
  }

 private:
  Value* each_element(Type* type, Value* value, uint64_t offset) {
    const bool is_vector = type->isVectorTy();
    const unsigned count = is_vector            ? cast<FixedVectorType>(type)->getNumElements()
                           : type->isStructTy() ? type->getStructNumElements()
                                                : type->getArrayNumElements();
    Value* result = PoisonValue::get(type);
    for (unsigned i = 0; i < count; ++i) {
      Type* element = GetElementPtrInst::getTypeAtIndex(type, i);
      const uint64_t at =
          offset + (type->isStructTy() ? layout_.getStructLayout(cast<StructType>(type))->getElementOffset(i)
                                       : i * layout_.getTypeAllocSize(element));
      if (value) {
        transfer(element, is_vector ? builder_.CreateExtractElement(value, i) : builder_.CreateExtractValue(value, i),
                 at);
      } else {
        Value* loaded = transfer(element, nullptr, at);
        result =
            is_vector ? builder_.CreateInsertElement(result, loaded, i) : builder_.CreateInsertValue(result, loaded, i);
      }
    }
    return result;
  }

  Value* piece(Type* type, Value* value, uint64_t offset) {
    Value* pointer = offset ? builder_.CreateConstGEP1_32(builder_.getInt8Ty(), pointer_, offset) : pointer_;
    const Align alignment = commonAlignment(getLoadStoreAlignment(&access_), offset);
    const bool keeps_order = access_.isVolatile() || access_.isAtomic();
    if (value) return builder_.CreateAlignedStore(value, pointer, alignment, keeps_order);
    return builder_.CreateAlignedLoad(type, pointer, alignment, keeps_order);
  }

  IRBuilder<> builder_;
  const DataLayout& layout_;
  Instruction& access_;
  Value* pointer_;
};

}  // namespace

void expand_memory_intrinsics(Function& kernel) {
  std::vector<MemIntrinsic*> calls;
  for (Instruction& instruction : instructions(kernel)) {
    if (auto* call = dyn_cast<MemIntrinsic>(&instruction)) calls.push_back(call);
  }
  for (MemIntrinsic* call : calls) expand_transfer(*call);
}

void split_accesses(Function& kernel) {
  for (Instruction& access : make_early_inc_range(instructions(kernel))) {
    if (!isa<LoadInst, StoreInst>(access)) continue;
    Value* result = AccessSplitter(access).transfer(getLoadStoreType(&access),
                                                    isa<StoreInst>(access) ? access.getOperand(0) : nullptr, 0);
    if (isa<LoadInst>(access)) access.replaceAllUsesWith(result);
    access.eraseFromParent();
  }
}

}  // namespace cruller::jit
