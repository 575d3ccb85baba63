#include "jit/passes/inline_all.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "common/error.h"
#include "jit/ir/calls.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// Inlining can grow a program exponentially. This is some fifty times the largest real kernel.
constexpr unsigned max_inlined_instructions = 4'000'000;

void erase_unused_functions(Module& module) {
  for (bool again = true; again;) {
    again = false;
    for (Function& function : make_early_inc_range(module)) {
      function.removeDeadConstantUsers();
      if (is_kernel(function) || !function.use_empty()) continue;
      function.eraseFromParent();
      again = true;
    }
  }
}

/// Flattens callees before their callers, so that each body is cleaned once however often it is copied.
class Flattener {
 public:
  unsigned flatten(Function& function) {
    if (auto [known, is_new] = sizes_.try_emplace(&function, 0); !is_new) {
      if (known->second != 0) return known->second;
      throw cruller::Error("the function ", demangle(function.getName()), " is recursive, which OpenCL C forbids");
    }
    promote_variables(function);
    SmallVector<CallInst*> calls;
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (!call) continue;
      Function* callee = call->getCalledFunction();
      if (!callee)
        throw cruller::Error("a call in ", function.getName().str(), " does not match the function's definition");
      if (!callee->isIntrinsic()) call->setCallingConv(callee->getCallingConv());
      if (!callee->isDeclaration()) calls.push_back(call);
    }
    unsigned size = function.getInstructionCount();
    // From the end, since inlining a call moves all that follows it to a new block.
    for (CallInst* call : reverse(calls)) {
      Function& callee = *call->getCalledFunction();
      const unsigned callee_size = flatten(callee);
      if (callee.hasFnAttribute(Attribute::NoInline)) continue;
      size += callee_size;
      if (size > max_inlined_instructions) {
        throw cruller::Error(function.getName().str(), " has over ", max_inlined_instructions,
                             " instructions when its calls are inlined");
      }
      InlineFunctionInfo unused;
      const InlineResult result = InlineFunction(*call, unused, false, nullptr, /*InsertLifetime=*/false);
      if (!result.isSuccess()) {
        throw cruller::Error("cannot inline ", demangle(callee.getName()), ": ", result.getFailureReason());
      }
    }
    return sizes_[&function] = size;
  }

 private:
  DenseMap<Function*, unsigned> sizes_;  ///< 0 while a function is being flattened.
};

}  // namespace

void promote_variables(Function& function) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable && isAllocaPromotable(variable)) variables.push_back(variable);
  }
  if (variables.empty()) return;
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

void drop_unreachable_functions(Module& module) {
  for (const char* name : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"}) {
    if (GlobalVariable* list = module.getNamedGlobal(name)) list->eraseFromParent();
  }
  erase_unused_functions(module);
  for (Function& function : module) {
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
    // C's `inline` alone promises a definition elsewhere, but kernels use it as if it were `static inline`.
    if (!function.isDeclaration() && !is_kernel(function)) function.setLinkage(GlobalValue::InternalLinkage);
  }
}

void inline_all(Module& module) {
  Flattener flattener;
  for (Function& function : module) {
    if (is_kernel(function)) flattener.flatten(function);
  }
  erase_unused_functions(module);
  for (Function& function : module) {
    if (!function.isDeclaration() && !is_kernel(function)) function.setLinkage(GlobalValue::InternalLinkage);
  }
}

}  // namespace cruller::jit
