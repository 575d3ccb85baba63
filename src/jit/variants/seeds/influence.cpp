#include "jit/variants/seeds/influence.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "jit/ir/address_spaces.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// Follows values back to where they come from. A pointer to private memory stands for what is stored there.
class InfluenceTracer {
 public:
  void start_from(const Instruction& instruction) {
    if (const auto* branch = dyn_cast<BranchInst>(&instruction)) {
      if (branch->isConditional()) mark(branch->getCondition());
    } else if (isa<SwitchInst, SelectInst>(instruction)) {
      mark(instruction.getOperand(0));
    } else if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
      for (const Value* index : address->indices()) mark(index);
    } else if (instruction.isIntDivRem() || instruction.isShift() || instruction.getOpcode() == Instruction::FDiv) {
      mark(instruction.getOperand(1));
    } else if (const auto* call = dyn_cast<CallInst>(&instruction); call && is_access(*call)) {
      for (const Value* operand : call->args()) {
        if (!operand->getType()->isPointerTy() || operand->getType()->getPointerAddressSpace() == constant_space)
          mark(operand);
      }
    }
  }

  DenseSet<const Value*> finish() {
    while (!work_.empty()) trace(*work_.pop_back_val());
    return std::move(marked_);
  }

 private:
  /// A built-in function that takes a pointer or an image, and so perhaps an offset or coordinates.
  static bool is_access(const CallInst& call) {
    const Function* callee = call.getCalledFunction();
    return callee && callee->isDeclaration() && !callee->isIntrinsic() && any_of(call.args(), [](const Value* operand) {
             return operand->getType()->isPointerTy() || operand->getType()->isTargetExtTy();
           });
  }

  void mark(const Value* value) {
    if (isa<Instruction, Argument>(value) && marked_.insert(value).second) work_.push_back(value);
  }

  void trace(const Value& value) {
    if (const auto* argument = dyn_cast<Argument>(&value)) {
      for (const User* user : argument->getParent()->users()) {
        const auto* call = dyn_cast<CallInst>(user);
        if (call && argument->getArgNo() < call->arg_size()) mark(call->getArgOperand(argument->getArgNo()));
      }
    } else if (isa<AllocaInst>(value)) {
      mark_what_is_stored(value);
    } else if (const auto* load = dyn_cast<LoadInst>(&value)) {
      const unsigned space = load->getPointerAddressSpace();
      if (space == private_space || space == generic_space) mark(load->getPointerOperand());
    } else if (const auto* call = dyn_cast<CallInst>(&value);
               call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration()) {
      for (const BasicBlock& block : *call->getCalledFunction()) {
        const auto* exit = dyn_cast<ReturnInst>(block.getTerminator());
        if (exit && exit->getReturnValue()) mark(exit->getReturnValue());
      }
    } else {
      for (const Value* operand : cast<Instruction>(value).operands()) mark(operand);
    }
  }

  void mark_what_is_stored(const Value& variable) {
    SmallVector<const Value*> pointers = {&variable};
    while (!pointers.empty()) {
      const Value* pointer = pointers.pop_back_val();
      for (const User* user : pointer->users()) {
        if (const auto* store = dyn_cast<StoreInst>(user); store && store->getPointerOperand() == pointer) {
          mark(store->getValueOperand());
        } else if (const auto* copy = dyn_cast<MemTransferInst>(user); copy && copy->getRawDest() == pointer) {
          mark(copy->getRawSource());
        } else if (isa<GetElementPtrInst, AddrSpaceCastInst>(user) && user != pointer) {
          pointers.push_back(user);
        }
      }
    }
  }

  DenseSet<const Value*> marked_;
  SmallVector<const Value*> work_;
};

}  // namespace

DenseSet<const Value*> find_shaping_values(const Module& module) {
  InfluenceTracer tracer;
  for (const Function& function : module) {
    for (const Instruction& instruction : instructions(function)) tracer.start_from(instruction);
  }
  return tracer.finish();
}

}  // namespace cruller::jit
