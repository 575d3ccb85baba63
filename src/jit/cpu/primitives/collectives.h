// Work-group collectives. Between two barriers a group's work-items run in order, so a collective is a running total:
//
//   __cruller_accumulate(total, x, how)   folds x into `total`, a vector of `accumulator_width` parts
//   __cruller_scan(total, x, how)         returns the scalar at `total`, then folds x into it
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace cruller::jit {

/// The first five are numbered as in kernels/cpu/collectives.cl. The signed ones serve floats too.
enum class Combine { add, signed_min, signed_max, unsigned_min, unsigned_max, bit_and, bit_or, bit_xor };

inline constexpr unsigned accumulator_width = 8;
inline constexpr std::string_view accumulate_name = "__cruller_accumulate";
inline constexpr std::string_view scan_name = "__cruller_scan";

Combine combination_of(const llvm::CallInst& collective);
llvm::Constant* identity(Combine how, llvm::Type* type);
llvm::Value* combine(llvm::IRBuilder<>& builder, Combine how, llvm::Value* a, llvm::Value* b);
/// Combines a vector's halves until it has `width` elements.
llvm::Value* fold_to(llvm::IRBuilder<>& builder, Combine how, llvm::Value* vector, unsigned width);
llvm::Value* fold(llvm::IRBuilder<>& builder, Combine how, llvm::Value* vector);
/// Each element becomes the combination of those before it.
llvm::Value* exclusive_scan(llvm::IRBuilder<>& builder, Combine how, llvm::Value* vector);

/// For the scalar path: replaces the two functions above with what they do.
void expand_collectives(llvm::Function& region);

}  // namespace cruller::jit
