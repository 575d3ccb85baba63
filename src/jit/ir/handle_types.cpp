#include "jit/ir/handle_types.h"

#include "jit/ir/address_spaces.h"

namespace cruller::jit {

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

bool have_same_signature(const Function& a, const Function& b) {
  const auto lowered = [](Type* type) { return type->isTargetExtTy() ? pointer_for_opaque(type) : type; };
  return std::ranges::equal(a.getFunctionType()->subtypes(), b.getFunctionType()->subtypes(), {}, lowered, lowered);
}

}  // namespace cruller::jit
