#include "jit/frontend/spir.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

#include "common/error.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/names.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// Each entry is a kernel, and then a node for each of its attributes, which starts with its name.
void attach_kernel_metadata(NamedMDNode& kernels) {
  for (const MDNode* entry : kernels.operands()) {
    auto* kernel = entry->getNumOperands() ? mdconst::dyn_extract_or_null<Function>(entry->getOperand(0)) : nullptr;
    if (!kernel) continue;
    kernel->setCallingConv(CallingConv::SPIR_KERNEL);
    for (const MDOperand& operand : drop_begin(entry->operands())) {
      const auto* node = dyn_cast_or_null<MDNode>(operand);
      const auto* name = node && node->getNumOperands() ? dyn_cast_or_null<MDString>(node->getOperand(0)) : nullptr;
      if (!name) continue;
      const SmallVector<Metadata*> values(drop_begin(node->operands()));
      kernel->setMetadata(name->getString(), MDNode::get(kernel->getContext(), values));
    }
    if (!kernel->hasMetadata("kernel_arg_base_type"))
      kernel->setMetadata("kernel_arg_base_type", kernel->getMetadata("kernel_arg_type"));
  }
  kernels.eraseFromParent();
}

/// SPIR puts `const` and `volatile` before an address space. Its images have no access, and take no number among the
/// substitutions.
std::string modern_name(std::string name) {
  const Regex qualifiers("P([KV]+)(U3AS[0-9])");
  while (qualifiers.match(name)) name = qualifiers.sub("P\\2\\1", name);
  SmallVector<StringRef, 7> parts;
  if (!Regex("^(_Z[0-9]+[a-z_]+)[0-9]+ocl_(image[123]d)(array|buffer)?(depth)?([^_].*)?$").match(name, &parts))
    return name;
  std::string image = "ocl_" + parts[2].str();
  for (const StringRef word : {parts[3], parts[4]}) image += word.empty() ? "" : "_" + word.str();
  image += base_name(name).starts_with("write_") ? "_wo" : "_ro";
  return concat(parts[1].str(), image.size(), image, Regex("S_").sub("S0_", parts[5]));
}

/// A sampler was an integer, and follows the image.
void pass_sampler_as_pointer(Function& old, const std::string& name) {
  SmallVector<Type*> types(old.getFunctionType()->params());
  types[1] = PointerType::get(old.getContext(), constant_space);
  const FunctionCallee modern =
      old.getParent()->getOrInsertFunction(name, FunctionType::get(old.getReturnType(), types, false));
  for (User* user : make_early_inc_range(old.users())) {
    auto* call = dyn_cast<CallInst>(user);
    if (!call) continue;
    IRBuilder<> builder(call);
    SmallVector<Value*> arguments(call->args());
    arguments[1] = builder.CreateIntToPtr(builder.CreateZExt(arguments[1], builder.getInt64Ty()), types[1]);
    call->replaceAllUsesWith(builder.CreateCall(modern, arguments));
    call->eraseFromParent();
  }
}

}  // namespace

void upgrade_spir(Module& module) {
  NamedMDNode* kernels = module.getNamedMetadata("opencl.kernels");
  if (kernels) attach_kernel_metadata(*kernels);
  for (Function& function : make_early_inc_range(module)) {
    if (!function.isDeclaration() || !function.getName().starts_with("_Z")) continue;
    const std::string name = modern_name(function.getName().str());
    if (name == function.getName()) continue;
    if (function.getName().contains("ocl_sampler") && function.arg_size() > 1 &&
        function.getArg(1)->getType()->isIntegerTy()) {
      pass_sampler_as_pointer(function, name);
    } else {
      function.replaceAllUsesWith(
          module.getOrInsertFunction(name, function.getFunctionType(), function.getAttributes()).getCallee());
    }
  }
}

}  // namespace cruller::jit
