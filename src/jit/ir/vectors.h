#pragma once

#include <llvm/IR/IRBuilder.h>

namespace cruller::jit {

/// The number of elements of a vector type, or 1.
inline unsigned element_count(const llvm::Type* type) {
  return type->isVectorTy() ? llvm::cast<llvm::FixedVectorType>(type)->getNumElements() : 1;
}

/// A load that assumes no alignment.
inline llvm::Value* load_at(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* base, uint64_t offset) {
  return builder.CreateAlignedLoad(type, builder.CreatePtrAdd(base, builder.getInt64(offset)), llvm::Align(1));
}

}  // namespace cruller::jit
