#include <llvm/Analysis/TargetFolder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "common/error.h"
#include "jit/ir/retype.h"
#include "jit/ir/stock.h"
#include "jit/passes/dialect.h"

namespace cruller::jit {
namespace {

using namespace llvm;

bool is_wide(const Value* value) { return value->getType()->isIntegerTy(128); }
bool involves_wide(const Instruction& step) { return is_wide(&step) || any_of(step.operand_values(), is_wide); }

/// Writes one instruction on pairs. Its bit casts to and from 128 bits do nothing once the types have been replaced.
class PairWriter {
 public:
  explicit PairWriter(Instruction& instruction)
      : instruction_(instruction),
        builder_(instruction.getParent(), instruction.getIterator(), TargetFolder(instruction.getDataLayout())),
        word_(builder_.getInt64Ty()),
        pair_(FixedVectorType::get(word_, 2)) {}

  /// Null if it only moves values about.
  Value* write() {
    if (isa<IntrinsicInst>(instruction_) || instruction_.isAtomic())
      throw cruller::Error("`long long` has 128 bits, and no built-in function takes it; use `long`");
    if (auto* test = dyn_cast<ICmpInst>(&instruction_)) {
      Value* order = call(test->isSigned() ? "signed_order" : "order", builder_.getInt32Ty());
      return builder_.CreateICmp(test->isUnsigned() ? test->getSignedPredicate() : test->getPredicate(), order,
                                 builder_.getInt32(0));
    }
    Type* type = instruction_.getType();
    if (instruction_.isBinaryOp()) return builder_.CreateBitCast(call(instruction_.getOpcodeName(), pair_), type);
    if (!instruction_.isCast() || isa<BitCastInst>(instruction_)) return nullptr;
    if (isa<SIToFPInst, UIToFPInst>(instruction_)) {
      Type* real = type->isDoubleTy() ? type : builder_.getFloatTy();
      return builder_.CreateFPCast(call(concat(instruction_.getOpcodeName(), "_", bits_of(real)), real), type);
    }
    const auto opcode = cast<CastInst>(instruction_).getOpcode();
    Value* from = instruction_.getOperand(0);
    if (is_wide(from)) return builder_.CreateCast(opcode, builder_.CreateExtractElement(operand(0), uint64_t{0}), type);
    if (from->getType()->isFloatingPointTy()) {
      if (from->getType()->isHalfTy())
        instruction_.setOperand(0, from = builder_.CreateFPExt(from, builder_.getFloatTy()));
      return builder_.CreateBitCast(call(concat("truncate_", bits_of(from->getType())), pair_), type);
    }
    Value* low = builder_.CreateCast(opcode, from, word_);
    Value* high = opcode == Instruction::SExt ? builder_.CreateAShr(low, 63) : builder_.getInt64(0);
    return builder_.CreateBitCast(builder_.CreateInsertElement(builder_.CreateVectorSplat(2, low), high, 1), type);
  }

 private:
  static unsigned bits_of(Type* type) { return type->getScalarSizeInBits(); }

  Value* operand(unsigned i) {
    Value* value = instruction_.getOperand(i);
    return is_wide(value) ? builder_.CreateBitCast(value, pair_) : value;
  }

  Value* call(std::string_view name, Type* result) {
    SmallVector<Value*, 2> operands;
    for (unsigned i = 0; i < instruction_.getNumOperands(); ++i) operands.push_back(operand(i));
    auto* type = FunctionType::get(result, to_vector(map_range(operands, std::mem_fn(&Value::getType))), false);
    return builder_.CreateCall(instruction_.getModule()->getOrInsertFunction(concat("__cruller_wide_", name), type),
                               operands);
  }

  Instruction& instruction_;
  IRBuilder<TargetFolder> builder_;  ///< It folds the bit cast of a constant.
  Type *word_, *pair_;
};

}  // namespace

void lower_wide_integers(Module& module) {
  bool found = false;
  for (Function& function : make_early_inc_range(module)) {
    if (none_of(instructions(function), involves_wide)) continue;
    found = true;
    run_passes(function, {Stock::lower_switch});
    for (Instruction* instruction :
         to_vector(make_pointer_range(make_filter_range(instructions(function), involves_wide)))) {
      if (Value* result = PairWriter(*instruction).write()) {
        instruction->replaceAllUsesWith(result);
        instruction->eraseFromParent();
      }
    }
  }
  if (!found) return;
  Type* pair = FixedVectorType::get(Type::getInt64Ty(module.getContext()), 2);
  retype_functions(module, [&](Type* type) { return type->isIntegerTy(128) ? pair : nullptr; });
}

}  // namespace cruller::jit
