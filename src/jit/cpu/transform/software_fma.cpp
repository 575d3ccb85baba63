#include "jit/cpu/transform/software_fma.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "jit/cpu/analysis/float_grids.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// What needs no rounding, and so how little must be done.
enum class Exact { product_in_float, sum_in_double, product_in_double };

Exact find_exact(FloatGrids& grids, IntrinsicInst& fma) {
  const auto a = grids.of(fma.getOperand(0)), b = grids.of(fma.getOperand(1)), c = grids.of(fma.getOperand(2));
  if (!a || !b) return Exact::product_in_double;
  const FloatGrid product = *a * *b;
  if (product.is_normal() && (product.fits(24) || (c && c->largest == 0))) return Exact::product_in_float;
  return c && (product + *c).fits(53) ? Exact::sum_in_double : Exact::product_in_double;
}

/// After rounding to odd, a second rounding does no harm (Boldo and Melquiond, "Emulation of FMA and correctly rounded
/// sums", 2008).
Value* add_to_odd(IRBuilder<>& builder, Value* a, Value* b) {
  Value* sum = builder.CreateFAdd(a, b);
  Value* from_b = builder.CreateFSub(sum, a);
  Value* lost_of_a = builder.CreateFSub(a, builder.CreateFSub(sum, from_b));
  Value* error = builder.CreateFAdd(lost_of_a, builder.CreateFSub(b, from_b));
  Type* whole = sum->getType()->getWithNewType(builder.getInt64Ty());
  Value* bits = builder.CreateBitCast(sum, whole);
  Value* went_outwards = builder.CreateLShr(builder.CreateXor(bits, builder.CreateBitCast(error, whole)), 63);
  Value* odd = builder.CreateBitCast(builder.CreateOr(builder.CreateSub(bits, went_outwards), 1), sum->getType());
  // An infinite sum leaves a NaN as its error.
  Value* is_inexact = builder.CreateFCmpOGT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, error),
                                            Constant::getNullValue(sum->getType()));
  return builder.CreateSelect(is_inexact, odd, sum);
}

Value* expand(IntrinsicInst& fma, Exact exact) {
  IRBuilder<> builder(&fma);
  SmallVector<Value*> terms(fma.args());
  if (exact != Exact::product_in_float) {
    for (Value*& term : terms) term = builder.CreateFPExt(term, fma.getType()->getWithNewType(builder.getDoubleTy()));
  }
  Value* product = builder.CreateFMul(terms[0], terms[1]);
  return builder.CreateFPTrunc(exact == Exact::product_in_double ? add_to_odd(builder, product, terms[2])
                                                                 : builder.CreateFAdd(product, terms[2]),
                               fma.getType());
}

}  // namespace

unsigned expand_fused_multiply_adds(Function& function, Job& job) {
  if (job.target.has(Feature::fused_multiply_add)) return 0;
  FloatGrids grids(function.getDataLayout());
  SmallVector<std::pair<IntrinsicInst*, Exact>> found;
  for (Instruction& step : instructions(function)) {
    auto* call = dyn_cast<IntrinsicInst>(&step);
    if (call && call->getIntrinsicID() == Intrinsic::fma && call->getType()->getScalarType()->isFloatTy())
      found.emplace_back(call, find_exact(grids, *call));
  }
  for (const auto& [call, exact] : found) {
    call->replaceAllUsesWith(expand(*call, exact));
    call->eraseFromParent();
  }
  return found.size() - count(make_second_range(found), Exact::product_in_double);
}

}  // namespace cruller::jit
