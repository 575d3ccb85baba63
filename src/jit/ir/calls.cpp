#include "jit/ir/calls.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "jit/ir/names.h"

namespace cruller::jit {

using namespace llvm;

bool is_kernel(const Function& function) {
  return function.getCallingConv() == CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

bool synchronises(Function& function) {
  return any_of(instructions(function), [](Instruction& instruction) {
    return is_call_to(instruction, "barrier") || is_call_to(instruction, "__cruller_group_reduce") ||
           is_call_to(instruction, "__cruller_group_scan");
  });
}

bool is_call_to(const Value& value, std::string_view name) {
  const auto* call = dyn_cast<CallInst>(&value);
  return call && call->getCalledFunction() && base_name(call->getCalledFunction()->getName()) == name;
}

SmallVector<CallInst*> calls_to(Function& function, std::string_view name) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (is_call_to(instruction, name)) calls.push_back(cast<CallInst>(&instruction));
  }
  return calls;
}

void replace_calls(Function& function, std::string_view name, Value* value) {
  for (CallInst* call : calls_to(function, name)) {
    call->replaceAllUsesWith(value);
    call->eraseFromParent();
  }
}

void replace_calls(Module& module, std::string_view name, Value* value) {
  for (Function& function : module) replace_calls(function, name, value);
}

Function& clone_function(Function& function, const Twine& suffix) {
  ValueToValueMapTy map;
  Function& copy = *CloneFunction(&function, map);
  copy.setName(function.getName() + suffix);
  return copy;
}

}  // namespace cruller::jit
