#include "jit/passes/opaque_types.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "jit/library/names.h"
#include "jit/passes/address_spaces.h"
#include "jit/passes/retype.h"

namespace cruller::jit {
namespace {

using namespace llvm;

Type* pointer_for_opaque(Type* type) {
  auto* opaque = dyn_cast<TargetExtType>(type);
  if (!opaque) return nullptr;
  // As in SPIR 1.2, which is what other front ends still give.
  const bool is_private = opaque->getName() == "spirv.Event" || opaque->getName() == "spirv.ReserveId";
  return PointerType::get(type->getContext(), is_private                             ? private_space
                                              : opaque->getName() == "spirv.Sampler" ? constant_space
                                                                                     : global_space);
}

}  // namespace

bool have_same_signature(const Function& a, const Function& b) {
  const auto lowered = [](Type* type) { return type->isTargetExtTy() ? pointer_for_opaque(type) : type; };
  return std::ranges::equal(a.getFunctionType()->subtypes(), b.getFunctionType()->subtypes(), {}, lowered, lowered);
}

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
