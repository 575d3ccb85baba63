#include <llvm/IR/Module.h>

#include "jit/gen/lowering.h"
#include "jit/ir/names.h"

namespace cruller::jit {
namespace {

constexpr const char* calls_sub_groups_attribute = "cruller-calls-sub-groups";

void mark_with_callers(llvm::Function& function) {
  if (function.hasFnAttribute(calls_sub_groups_attribute)) return;
  function.addFnAttr(calls_sub_groups_attribute);
  for (llvm::User* user : function.users()) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) mark_with_callers(*call->getFunction());
  }
}

}  // namespace

void mark_sub_group_users(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration() && base_name(function.getName()).find("sub_group") != std::string_view::npos)
      mark_with_callers(function);
  }
}

bool calls_sub_group_functions(const llvm::Function& kernel) {
  return kernel.hasFnAttribute(calls_sub_groups_attribute);
}

}  // namespace cruller::jit
