// Each gives each lane its entry of a table of 256 bytes.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace cruller::jit {

/// With AVX-512, for up to 32 lanes.
llvm::Value* look_up_by_words(llvm::IRBuilder<>& builder, llvm::Value* table, llvm::Value* indices);
/// With AVX2, for 32 lanes.
llvm::Value* look_up_by_rows(llvm::IRBuilder<>& builder, llvm::Value* table, llvm::Value* indices);

}  // namespace cruller::jit
