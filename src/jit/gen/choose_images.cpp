// A message names its surface by a constant. Where a kernel chooses among its images as it runs, as with
// `odd ? a : b`, the call becomes a switch with a copy for each image that it could mean.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "jit/gen/lowering.h"

namespace cruller::jit {
namespace {

using namespace llvm;

void switch_on_image(Instruction& call, unsigned image_count) {
  Value* image = call.getOperand(0);
  const KnownBits known = computeKnownBits(image, call.getDataLayout());
  BasicBlock* before = call.getParent();
  BasicBlock* after = SplitBlock(before, &call);
  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(before);
  SwitchInst* choice = builder.CreateSwitch(image, after);
  PHINode* result = call.getType()->isVoidTy() ? nullptr : IRBuilder<>(&call).CreatePHI(call.getType(), image_count);
  if (result) result->addIncoming(Constant::getNullValue(call.getType()), before);
  for (unsigned i = 0; i < image_count; ++i) {
    ConstantInt* candidate = builder.getInt32(i);
    if (known.Zero.intersects(candidate->getValue()) || !known.One.isSubsetOf(candidate->getValue())) continue;
    builder.SetInsertPoint(BasicBlock::Create(call.getContext(), "", before->getParent(), after));
    choice->addCase(candidate, builder.GetInsertBlock());
    Instruction* copy = builder.Insert(call.clone());
    copy->setOperand(0, candidate);
    builder.CreateBr(after);
    if (result) result->addIncoming(copy, copy->getParent());
  }
  if (result) call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

}  // namespace

void choose_images(Function& kernel, const KernelInfo& info) {
  std::vector<Instruction*> calls;
  for (Instruction& instruction : instructions(kernel)) {
    const gen::PrimitiveFacts* facts = gen::primitive_called(instruction);
    if (facts && gen::takes_image(facts->primitive) && !isa<Constant>(instruction.getOperand(0)))
      calls.push_back(&instruction);
  }
  for (Instruction* call : calls)
    switch_on_image(*call, std::ranges::count(info.args, ArgKind::image, &KernelArg::kind));
}

}  // namespace cruller::jit
