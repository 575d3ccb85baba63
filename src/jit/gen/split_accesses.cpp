#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "jit/gen/lowering.h"

namespace cruller::jit {
namespace {

using namespace llvm;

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
