#include "jit/passes/filled_images.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace cruller::jit {
namespace {

using namespace llvm;

/// Follows the paths of a work-item whose id lies in the image, looking for one that does not write its pixel.
class FillProof {
 public:
  FillProof(Function& kernel, const Value& image, bool takes_bounds) : image_(image), takes_bounds_(takes_bounds) {
    SmallVector<BasicBlock*> left{&kernel.getEntryBlock()};
    SmallPtrSet<BasicBlock*, 32> seen;
    while (!left.empty()) {
      BasicBlock* block = left.pop_back_val();
      if (!seen.insert(block).second || any_of(*block, [&](Instruction& one) { return writes_own_pixel(one); }))
        continue;
      if (succ_empty(block)) return;
      auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      const std::optional<bool> taken =
          branch && branch->isConditional() ? truth(branch->getCondition()) : std::nullopt;
      taken ? left.push_back(branch->getSuccessor(!*taken)) : append_range(left, successors(block));
    }
    facts.is_filled = true;
  }

  ImageFacts facts{.reads_packed_yuv = true};

 private:
  static CallInst* call_of(Value* value, StringRef mangled_start) {
    auto* call = dyn_cast_or_null<CallInst>(value);
    Function* callee = call ? call->getCalledFunction() : nullptr;
    return callee && callee->isDeclaration() && callee->getName().starts_with(mangled_start) ? call : nullptr;
  }

  /// Looks through what cannot change an id or a size, which is from 0 to 2³¹.
  static Value* plain(Value* value) {
    using namespace PatternMatch;
    Value* inner = nullptr;
    uint64_t index = 0;
    if (!value || value->getType()->getScalarSizeInBits() < 32) return nullptr;
    if (match(value, m_CombineOr(m_Trunc(m_Value(inner)), m_ZExtOrSExt(m_Value(inner))))) return plain(inner);
    if (!match(value, m_ExtractElt(m_Value(inner), m_ConstantInt(index)))) return value;
    Value* element = findScalarElement(inner, index);
    return element ? plain(element) : value;
  }

  static bool is_id(Value* value, unsigned axis) {
    CallInst* call = call_of(plain(value), "_Z13get_global_idj");
    return call && PatternMatch::match(call->getArgOperand(0), PatternMatch::m_SpecificInt(axis));
  }

  bool writes_own_pixel(Instruction& instruction) const {
    CallInst* call = call_of(&instruction, "_Z12write_image");
    if (!call) call = call_of(&instruction, "_Z13write_imageui");
    if (!call || call->getArgOperand(0) != &image_) return false;
    Value* at = call->getArgOperand(1);
    return is_id(findScalarElement(at, 0), 0) && is_id(findScalarElement(at, 1), 1);
  }

  bool take_bound(Value* value, unsigned axis) {
    using namespace PatternMatch;
    value = plain(value);
    Value* sizes = nullptr;
    CallInst* size = value && match(value, m_ExtractElt(m_Value(sizes), m_SpecificInt(axis)))
                         ? call_of(sizes, "_Z13get_image_dim")
                         : call_of(value, axis == 0 ? "_Z15get_image_width" : "_Z16get_image_height");
    auto* argument = dyn_cast_or_null<Argument>(size ? size->getArgOperand(0) : value);
    if (argument == &image_) return true;
    if (!takes_bounds_ || !argument || !(size || argument->getType()->isIntegerTy(32))) return false;
    if (facts.bounds[axis] == 0 && argument->getArgNo() < UINT8_MAX) facts.bounds[axis] = argument->getArgNo() + 1;
    return facts.bounds[axis] == argument->getArgNo() + 1;
  }

  std::optional<bool> truth(Value* condition) {
    auto* compare = dyn_cast<ICmpInst>(condition);
    if (!compare || compare->isEquality()) return std::nullopt;
    for (unsigned i = 0; i < 4; ++i) {
      const unsigned axis = i / 2, side = i % 2;
      const auto relation = compare->getSignedPredicate();
      const auto of_id = side ? ICmpInst::getSwappedPredicate(relation) : relation;
      if (!is_id(compare->getOperand(side), axis) || (of_id != ICmpInst::ICMP_SLT && of_id != ICmpInst::ICMP_SGE))
        continue;
      Value* other = compare->getOperand(1 - side);
      if (PatternMatch::match(other, PatternMatch::m_Zero())) return of_id == ICmpInst::ICMP_SGE;
      if (take_bound(other, axis)) return of_id == ICmpInst::ICMP_SLT;
    }
    return std::nullopt;
  }

  const Value& image_;
  bool takes_bounds_;
};

}  // namespace

ImageFacts image_facts(const Argument& image, const KernelArg& described) {
  if (described.access != Access::write_only || !described.base_type_name.ends_with("image2d_t"))
    return {.reads_packed_yuv = true};
  ValueToValueMapTy copies;
  Function* kernel = CloneFunction(const_cast<Function*>(image.getParent()), copies);
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : kernel->getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable && isAllocaPromotable(variable)) variables.push_back(variable);
  }
  DominatorTree dominators(*kernel);
  PromoteMemToReg(variables, dominators);
  ImageFacts facts = FillProof(*kernel, *copies[&image], false).facts;
  if (!facts.is_filled) facts = FillProof(*kernel, *copies[&image], true).facts;
  copies.clear();
  kernel->eraseFromParent();
  return facts;
}

}  // namespace cruller::jit
