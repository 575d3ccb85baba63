#include "jit/ptx/instructions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include <bit>
#include <cmath>

#include "jit/ir/address_spaces.h"
#include "jit/ir/names.h"
#include "jit/passes/space_queries.h"

namespace cruller::jit {
namespace {

using namespace llvm;

struct PtxPrimitive {
  std::string_view name;
  Intrinsic::ID intrinsic;
};
constexpr PtxPrimitive ptx_primitives[] = {
    {"__cruller_ptx_sqrt", Intrinsic::nvvm_sqrt_approx_f},
    {"__cruller_ptx_reciprocal", Intrinsic::nvvm_rcp_approx_ftz_f},
    {"__cruller_ptx_rsqrt", Intrinsic::nvvm_rsqrt_approx_f},
    {"__cruller_ptx_exp2", Intrinsic::nvvm_ex2_approx_f},
    {"__cruller_ptx_normal_exp2", Intrinsic::nvvm_ex2_approx_ftz_f},
    {"__cruller_ptx_log2", Intrinsic::nvvm_lg2_approx_f},
    {"__cruller_ptx_sin", Intrinsic::nvvm_sin_approx_f},
    {"__cruller_ptx_cos", Intrinsic::nvvm_cos_approx_f},
    {"__cruller_ptx_shuffle", Intrinsic::nvvm_shfl_sync_idx_i32},
    {"__cruller_ptx_butterfly", Intrinsic::nvvm_shfl_sync_bfly_i32},
    {"__cruller_ptx_reduce_add", Intrinsic::nvvm_redux_sync_add},
    {"__cruller_ptx_reduce_min", Intrinsic::nvvm_redux_sync_umin},
    {"__cruller_ptx_reduce_max", Intrinsic::nvvm_redux_sync_umax},
    {"__cruller_ptx_fence_block", Intrinsic::nvvm_membar_cta},
    {"__cruller_ptx_fence_device", Intrinsic::nvvm_membar_gl},
    {"barrier", Intrinsic::nvvm_barrier0},
};

/// LLVM's back end keeps no order round an atomic, and has no fence.
template <class Access>
void order_by_fences(Access& access) {
  if (!isStrongerThanMonotonic(access.getOrdering())) return;
  access.setOrdering(AtomicOrdering::Monotonic);
  for (Instruction* place : {static_cast<Instruction*>(&access), access.getNextNode()}) {
    IRBuilder<>(place).CreateIntrinsic(Intrinsic::nvvm_membar_gl, {}, {});
  }
}

/// Clang marks the divisions that may be 2.5 ulp out. `div.full` is within 2.
Value* quick_division(IRBuilder<>& builder, Instruction& division) {
  Value* dividend = division.getOperand(0);
  Value* divisor = division.getOperand(1);
  Type* type = division.getType();
  if (auto* constant = dyn_cast<ConstantFP>(divisor);
      constant && std::isnormal(1 / constant->getValueAPF().convertToFloat())) {
    return builder.CreateFMul(dividend, builder.CreateFDiv(ConstantFP::get(type, 1), constant));
  }
  CallInst* call = builder.CreateCall(
      InlineAsm::get(FunctionType::get(type, {type, type}, false), "div.full.f32 $0, $1, $2;", "=f,f,f", false),
      {dividend, divisor});
  call->setDoesNotAccessMemory();
  return call;
}

/// Conversions run at an eighth of the rate of additions.
Value* quick_conversion(IRBuilder<>& builder, Instruction& conversion) {
  using namespace PatternMatch;
  Value* operand = conversion.getOperand(0);
  if (isa<FPToSIInst>(conversion) && operand->getType()->isFloatTy() && conversion.getType()->isIntegerTy(32)) {
    Value* exact = nullptr;
    if (match(operand, m_Intrinsic<Intrinsic::roundeven>(m_Value(exact))))
      return builder.CreateIntrinsic(Intrinsic::nvvm_f2i_rn, {}, exact);
    if (match(operand, m_Intrinsic<Intrinsic::floor>(m_Value(exact))))
      return builder.CreateIntrinsic(Intrinsic::nvvm_f2i_rm, {}, exact);
  }
  if (!isa<UIToFPInst>(conversion) || !conversion.getType()->isFloatTy() ||
      computeKnownBits(operand, conversion.getDataLayout()).countMaxActiveBits() > 23)
    return nullptr;
  // As the fraction of 2^23, a small integer is a float already.
  Value* sum =
      builder.CreateOr(builder.CreateZExtOrTrunc(operand, builder.getInt32Ty()), std::bit_cast<uint32_t>(0x1p23F));
  return builder.CreateFSub(builder.CreateBitCast(sum, conversion.getType()),
                            ConstantFP::get(conversion.getType(), 0x1p23));
}

/// `to_global`, `to_local` and `to_private`. PTX calls private memory local, and local memory shared.
Value* ask_for_space(IRBuilder<>& builder, CallInst& query) {
  const unsigned space = query.getType()->getPointerAddressSpace();
  const Intrinsic::ID test = space == global_space  ? Intrinsic::nvvm_isspacep_global
                             : space == local_space ? Intrinsic::nvvm_isspacep_shared
                                                    : Intrinsic::nvvm_isspacep_local;
  Value* pointer = builder.CreateAddrSpaceCast(query.getArgOperand(0), builder.getPtrTy());
  // LLVM would fold a cast with the one that made the pointer generic, and PTX has none between two named spaces.
  Value* named = pointer;
  if (space != private_space) {
    const char* text = space == global_space ? "cvta.to.global.u64 $0, $1;" : "cvta.to.shared.u64 $0, $1;";
    named = builder.CreateCall(
        InlineAsm::get(FunctionType::get(query.getType(), pointer->getType(), false), text, "=l,l", false), pointer);
  }
  return builder.CreateSelect(builder.CreateIntrinsic(test, {}, pointer), named,
                              Constant::getNullValue(query.getType()));
}

Value* ptx_replacement(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  if (isa<CastInst>(instruction)) return quick_conversion(builder, instruction);
  if (auto* call = dyn_cast<CallInst>(&instruction); call && is_space_query(call->getCalledOperand()->getName()))
    return ask_for_space(builder, *call);
  if (isa<FenceInst>(instruction)) return builder.CreateIntrinsic(Intrinsic::nvvm_membar_gl, {}, {});
  if (instruction.getOpcode() == Instruction::FDiv && instruction.getType()->isFloatTy() &&
      cast<FPMathOperator>(instruction).getFPAccuracy() >= 2.5) {
    return quick_division(builder, instruction);
  }
  return nullptr;
}

}  // namespace

bool is_ptx_primitive(std::string_view name) {
  return any_of(ptx_primitives, [&](const PtxPrimitive& primitive) { return primitive.name == name; });
}

void select_ptx_primitives(Module& module) {
  for (Function& function : module) {
    const auto* primitive =
        find_if(ptx_primitives, [&](const PtxPrimitive& known) { return known.name == base_name(function.getName()); });
    if (primitive == std::end(ptx_primitives)) continue;
    for (User* call : make_early_inc_range(function.users())) {
      IRBuilder<> builder(cast<CallInst>(call));
      SmallVector<Value*> arguments(cast<CallInst>(call)->args());
      arguments.resize(Intrinsic::getType(builder.getContext(), primitive->intrinsic)->getNumParams());
      call->replaceAllUsesWith(builder.CreateIntrinsic(primitive->intrinsic, {}, arguments));
      cast<CallInst>(call)->eraseFromParent();
    }
  }
}

bool involves_neighbours(const Instruction& instruction) {
  return isa<IntrinsicInst>(instruction) && cast<IntrinsicInst>(instruction).isConvergent();
}

void unify_forms(Function& function) {
  using namespace PatternMatch;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    IRBuilder<> builder(&instruction);
    Value *a = nullptr, *b = nullptr, *same = nullptr;
    if (isa<UIToFPInst>(instruction) && instruction.hasNonNeg() &&
        instruction.getOperand(0)->getType()->isIntegerTy(32)) {
      same = builder.CreateSIToFP(instruction.getOperand(0), instruction.getType());
    } else if (match(&instruction, m_c_FMul(m_FNeg(m_Value(a)), m_Value(b)))) {
      same = builder.CreateFNegFMF(builder.CreateFMulFMF(a, b, &instruction), &instruction);
    }
    if (same) instruction.replaceAllUsesWith(same);
  }
}

void select_ptx_instructions(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* load = dyn_cast<LoadInst>(&instruction)) order_by_fences(*load);
    if (auto* store = dyn_cast<StoreInst>(&instruction)) order_by_fences(*store);
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) order_by_fences(*update);
    if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
        swap && isStrongerThanMonotonic(swap->getMergedOrdering())) {
      for (Instruction* place : {&instruction, swap->getNextNode()})
        IRBuilder<>(place).CreateIntrinsic(Intrinsic::nvvm_membar_gl, {}, {});
    }
    if (Value* replacement = ptx_replacement(instruction)) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace cruller::jit
