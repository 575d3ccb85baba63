#include "jit/passes/opaque_types.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "jit/ir/address_spaces.h"
#include "jit/ir/handle_types.h"
#include "jit/ir/names.h"
#include "jit/ir/retype.h"

namespace cruller::jit {
using namespace llvm;

void lower_opaque_types(Module& module) {
  const auto has_opaque_type = [](Function& function) {
    return any_of(function.getFunctionType()->subtypes(), pointer_for_opaque);
  };
  if (any_of(module, has_opaque_type)) retype_functions(module, pointer_for_opaque);
  for (Function& function : make_early_inc_range(module)) {
    const std::string_view name = base_name(function.getName());
    if (name != "__translate_sampler_initializer" && name != "__cruller_handle") continue;
    for (User* user : make_early_inc_range(function.users())) {
      auto* call = cast<CallInst>(user);
      IRBuilder<> builder(call);
      call->replaceAllUsesWith(builder.CreateBitOrPointerCast(call->getArgOperand(0), call->getType()));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

}  // namespace cruller::jit
