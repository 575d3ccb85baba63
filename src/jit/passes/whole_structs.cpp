#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "jit/passes/dialect.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// Larger ones would make too much code, so they stay whole, and the CPU runs their kernels one work-item at a time.
constexpr uint64_t largest_split_size = 256;

/// Calls `visit` with the indices of each scalar or vector within `type`.
void for_each_leaf(Type* type, SmallVector<unsigned>& path, function_ref<void(Type*)> visit) {
  if (!type->isAggregateType()) return visit(type);
  if (type->isEmptyTy()) return;
  const uint64_t count = type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
  for (unsigned i = 0; i < count; ++i) {
    path.push_back(i);
    for_each_leaf(ExtractValueInst::getIndexedType(type, i), path, visit);
    path.pop_back();
  }
}

void split_struct_access(Instruction& access, const DataLayout& layout) {
  Type* whole = getLoadStoreType(&access);
  IRBuilder<> builder(&access);
  auto* store = dyn_cast<StoreInst>(&access);
  Value* loaded = Constant::getNullValue(whole);
  SmallVector<unsigned> path;
  for_each_leaf(whole, path, [&](Type* leaf) {
    SmallVector<Value*> indices{builder.getInt32(0)};
    for (const unsigned index : path) indices.push_back(builder.getInt32(index));
    Value* address = builder.CreateInBoundsGEP(whole, getLoadStorePointerOperand(&access), indices);
    const Align alignment =
        commonAlignment(getLoadStoreAlignment(&access), layout.getIndexedOffsetInType(whole, indices));
    if (store) {
      builder.CreateAlignedStore(builder.CreateExtractValue(store->getValueOperand(), path), address, alignment,
                                 access.isVolatile());
    } else {
      loaded = builder.CreateInsertValue(
          loaded, builder.CreateAlignedLoad(leaf, address, alignment, access.isVolatile()), path);
    }
  });
  if (!store) access.replaceAllUsesWith(loaded);
  access.eraseFromParent();
}

}  // namespace

void split_whole_structs(Module& module) {
  const DataLayout& layout = module.getDataLayout();
  for (Function& function : module) {
    for (Instruction& access : make_early_inc_range(instructions(function))) {
      if (!isa<LoadInst, StoreInst>(access)) continue;
      Type* type = getLoadStoreType(&access);
      if (type->isAggregateType() && layout.getTypeAllocSize(type) <= largest_split_size)
        split_struct_access(access, layout);
    }
  }
}

}  // namespace cruller::jit
