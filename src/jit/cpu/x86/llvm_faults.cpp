#include "jit/cpu/x86/llvm_faults.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cruller::jit {
namespace {

using namespace llvm;

/// LLVM shrinks a float's `fmax` between two conversions to a half's, for which its back end then calls the C library.
void widen_half_extreme(IntrinsicInst& call) {
  if (!call.getType()->getScalarType()->isHalfTy() ||
      !is_contained({Intrinsic::minnum, Intrinsic::maxnum}, call.getIntrinsicID()))
    return;
  IRBuilder<> builder(&call);
  Type* wide = call.getType()->getWithNewType(builder.getFloatTy());
  Value* first = builder.CreateFPExt(call.getArgOperand(0), wide);
  Value* result =
      builder.CreateBinaryIntrinsic(call.getIntrinsicID(), first, builder.CreateFPExt(call.getArgOperand(1), wide));
  call.replaceAllUsesWith(builder.CreateFPTrunc(result, call.getType()));
  call.eraseFromParent();
}

/// With AVX-512, one flag's choice between two constant masks becomes an integer's sign extension. Two of the back
/// end's rules then move an `or` of such masks in and out of the extension for ever.
void choose_masks_by_lane(SelectInst& select) {
  auto* type = dyn_cast<FixedVectorType>(select.getType());
  if (!type || !type->isIntOrIntVectorTy(1) || select.getCondition()->getType()->isVectorTy()) return;
  select.setCondition(IRBuilder<>(&select).CreateVectorSplat(type->getNumElements(), select.getCondition()));
}

}  // namespace

void avoid_llvm_faults(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* select = dyn_cast<SelectInst>(&instruction)) {
      choose_masks_by_lane(*select);
    } else if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
      widen_half_extreme(*call);
    }
  }
}

}  // namespace cruller::jit
