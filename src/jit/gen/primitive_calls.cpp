#include <llvm/IR/Module.h>

#include "common/error.h"
#include "jit/gen/lowering.h"

namespace cruller::jit {

using namespace llvm;

void describe_primitive(Function& declaration) {
  const gen::PrimitiveFacts* facts = gen::find_primitive(declaration.getName());
  if (!facts) return;
  declaration.setWillReturn();
  declaration.setDoesNotThrow();
  if (facts->primitive == gen::Primitive::write_texel || facts->primitive == gen::Primitive::reload_texel)
    declaration.setOnlyAccessesInaccessibleMemory();
  if (!facts->is_pure) return;
  declaration.setDoesNotAccessMemory();
  declaration.setNotConvergent();
  if (facts->primitive != gen::Primitive::sample && facts->primitive != gen::Primitive::load_texel)
    declaration.setSpeculatable();
  if (facts->primitive == gen::Primitive::local_id || facts->primitive == gen::Primitive::lane_id) {
    const ConstantRange range(APInt(32, 0), APInt(32, gen::max_group_size));
    declaration.addRetAttr(Attribute::get(declaration.getContext(), Attribute::Range, range));
  }
  for (User* user : declaration.users()) cast<CallInst>(user)->setNotConvergent();
}

Value* call_primitive(IRBuilder<>& builder, gen::Primitive primitive, ArrayRef<Value*> arguments, Type* result) {
  const SmallVector<Type*> parameters(arguments.size(), builder.getInt32Ty());
  Module& module = *builder.GetInsertBlock()->getModule();
  const std::string symbol = concat(
      gen::primitive_prefix, std::ranges::find(gen::primitive_facts, primitive, &gen::PrimitiveFacts::primitive)->name);
  Function* declaration = module.getFunction(symbol);
  if (!declaration) {
    declaration = Function::Create(FunctionType::get(result ? result : builder.getInt32Ty(), parameters, false),
                                   Function::ExternalLinkage, symbol, module);
    describe_primitive(*declaration);
  }
  CallInst* call = builder.CreateCall(declaration, arguments);
  call->setCallingConv(declaration->getCallingConv());
  return call;
}

}  // namespace cruller::jit
