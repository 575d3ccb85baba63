#include "jit/cpu/transform/narrow_integers.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/cpu/analysis/shapes.h"
#include "jit/ir/notes.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

class Narrower {
 public:
  Narrower(Function& region, unsigned lanes) : shapes_(region, lanes), half_(Type::getInt16Ty(region.getContext())) {}

  unsigned narrow() {
    SmallVector<Instruction*> roots;
    for (BasicBlock* block : shapes_.structure().order()) {
      for (Instruction& instruction : *block) {
        if (instruction.getType()->isIntOrIntVectorTy(32)) analyse(instruction);
        if (!isa<TruncInst>(instruction) || shapes_.is_uniform(&instruction)) continue;
        if (!isa<CastInst>(instruction.getOperand(0)) &&
            exact_bits(instruction.getOperand(0)) >= instruction.getType()->getScalarSizeInBits())
          roots.push_back(&instruction);
      }
    }
    for (Instruction* root : roots) {
      IRBuilder<> builder(root);
      root->replaceAllUsesWith(builder.CreateTrunc(narrowed(builder, root->getOperand(0)), root->getType()));
    }
    return roots.size();
  }

 private:
  struct Facts {
    ConstantRange range = ConstantRange::getFull(32);
    unsigned exact_bits = 0;   ///< How many low bits its 16-bit form has right.
    bool is_unsigned = false;  ///< How that form reads its operands, where it matters.
  };

  ConstantRange range_of(Value* value) const {
    const APInt* constant = nullptr;
    return match(value, m_APInt(constant)) ? ConstantRange(*constant) : facts_.lookup(value).range;
  }
  unsigned exact_bits(Value* value) const {
    if (!value->getType()->isIntOrIntVectorTy(32)) return 0;
    return shapes_.is_uniform(value) ? 16 : facts_.lookup(value).exact_bits;
  }
  /// Whether 16 bits hold the whole of each value.
  bool fit(ArrayRef<Value*> values, bool is_unsigned) const {
    return all_of(values, [&](Value* value) {
      return exact_bits(value) == 16 &&
             (is_unsigned ? range_of(value).getActiveBits() : range_of(value).getMinSignedBits()) <= 16;
    });
  }
  bool can_narrow(Value* condition) const {
    auto* test = dyn_cast<ICmpInst>(condition);
    return test && !shapes_.is_uniform(test) && fit({test->getOperand(0), test->getOperand(1)}, false);
  }

  void analyse(Instruction& instruction) {
    Facts facts;
    auto operand = [&](unsigned i) { return instruction.getOperand(i); };
    if (isa<ZExtInst, SExtInst>(instruction)) {
      const unsigned bits = operand(0)->getType()->getScalarSizeInBits();
      facts.range = ConstantRange::getFull(bits).castOp(cast<CastInst>(instruction).getOpcode(), 32);
      facts.exact_bits = 16;
    } else if (auto* operation = dyn_cast<BinaryOperator>(&instruction)) {
      const bool adds = match(operation, m_AddLike(m_Value(), m_Value()));
      facts.range =
          range_of(operand(0)).binaryOp(adds ? Instruction::Add : operation->getOpcode(), range_of(operand(1)));
      analyse_operation(*operation, facts);
    } else if (isa<SelectInst>(instruction)) {
      facts.range = range_of(operand(1)).unionWith(range_of(operand(2)));
      facts.exact_bits = std::min(exact_bits(operand(1)), exact_bits(operand(2)));
    } else if (auto* limit = dyn_cast<MinMaxIntrinsic>(&instruction)) {
      facts.range = ConstantRange::intrinsic(limit->getIntrinsicID(), {range_of(operand(0)), range_of(operand(1))});
      // Sign extension keeps the unsigned order too.
      facts.is_unsigned = fit({operand(0), operand(1)}, true);
      if (facts.is_unsigned || fit({operand(0), operand(1)}, false)) facts.exact_bits = 16;
    } else if (match(&instruction, m_Intrinsic<Intrinsic::abs>())) {
      facts.range = range_of(operand(0)).abs();
      if (fit(operand(0), false)) facts.exact_bits = 16;
    }
    facts_[&instruction] = facts;
  }

  void analyse_operation(BinaryOperator& operation, Facts& facts) const {
    Value* a = operation.getOperand(0);
    const APInt* constant = nullptr;
    match(operation.getOperand(1), m_APInt(constant));
    if (!operation.isShift() && !operation.isIntDivRem()) {
      facts.exact_bits = std::min(exact_bits(a), exact_bits(operation.getOperand(1)));
    } else if (!constant || constant->uge(operation.isShift() ? 16 : INT16_MAX)) {
      return;
    } else if (operation.getOpcode() == Instruction::Shl) {
      facts.exact_bits = exact_bits(a);
    } else if (facts.is_unsigned = fit(a, true);
               facts.is_unsigned ||
               (is_contained({Instruction::AShr, Instruction::SDiv, Instruction::SRem}, operation.getOpcode()) &&
                fit(a, false))) {
      facts.exact_bits = 16;
    } else if (operation.isShift() && exact_bits(a) > constant->getZExtValue()) {
      facts.exact_bits = exact_bits(a) - constant->getZExtValue();
    }
  }

  /// `user` stands where the value is needed.
  Value* narrowed(IRBuilder<>& user, Value* value) {
    Type* type = value->getType()->getWithNewType(half_);
    if (shapes_.is_uniform(value)) return user.CreateTrunc(value, type);
    if (Value* known = narrowed_.lookup(value)) return known;
    auto* instruction = cast<Instruction>(value);
    IRBuilder<> builder(instruction);
    auto operand = [&](unsigned i) { return narrowed(builder, instruction->getOperand(i)); };
    const bool is_unsigned = facts_.lookup(value).is_unsigned;
    Value* result = nullptr;
    if (isa<CastInst>(value)) {
      result = builder.CreateIntCast(instruction->getOperand(0), type, isa<SExtInst>(value));
    } else if (auto* operation = dyn_cast<BinaryOperator>(value)) {
      Instruction::BinaryOps opcode = operation->getOpcode();
      if (is_unsigned && opcode == Instruction::AShr) opcode = Instruction::LShr;
      if (is_unsigned && opcode == Instruction::SDiv) opcode = Instruction::UDiv;
      if (is_unsigned && opcode == Instruction::SRem) opcode = Instruction::URem;
      Value* first = operand(0);
      result = builder.CreateBinOp(opcode, first, operand(1));
    } else if (auto* limit = dyn_cast<MinMaxIntrinsic>(value)) {
      const Intrinsic::ID as_unsigned = ICmpInst::isLT(limit->getPredicate()) ? Intrinsic::umin : Intrinsic::umax;
      Value* first = operand(0);
      result = builder.CreateBinaryIntrinsic(is_unsigned ? as_unsigned : limit->getIntrinsicID(), first, operand(1));
    } else if (isa<SelectInst>(value)) {
      Value* condition = instruction->getOperand(0);
      if (can_narrow(condition)) {
        auto* test = cast<ICmpInst>(condition);
        Value* first = narrowed(builder, test->getOperand(0));
        condition = builder.CreateICmp(test->getPredicate(), first, narrowed(builder, test->getOperand(1)));
      }
      Value* first = operand(1);
      result = builder.CreateSelect(condition, first, operand(2));
    } else {
      result = builder.CreateBinaryIntrinsic(Intrinsic::abs, operand(0), builder.getFalse());
    }
    return narrowed_[value] = result;
  }

  Shapes shapes_;
  Type* half_;
  DenseMap<Value*, Facts> facts_;
  DenseMap<Value*, Value*> narrowed_;
};

}  // namespace

unsigned narrow_integers(Function& region) {
  return any_of(instructions(region), IsaPred<TruncInst>) ? Narrower(region, note(region, Note::lanes)).narrow() : 0;
}

}  // namespace cruller::jit
