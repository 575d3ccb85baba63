#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "jit/gen/lowering.h"
#include "jit/ir/address_spaces.h"
#include "jit/passes/space_queries.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr uint32_t local_tag = gen::window_size;

Value* address_bits(IRBuilder<>& builder, Value* pointer) {
  return builder.CreatePtrToInt(pointer, builder.getInt32Ty());
}
Value* has_local_tag(IRBuilder<>& builder, Value* pointer) {
  return builder.CreateIsNeg(address_bits(builder, pointer));
}

Value* untagged_local(IRBuilder<>& builder, Value* pointer) {
  return builder.CreateIntToPtr(builder.CreateAnd(address_bits(builder, pointer), ~local_tag),
                                builder.getPtrTy(local_space));
}

Value* answer_query(IRBuilder<>& builder, CallInst& query, uint32_t private_size) {
  Value* pointer = query.getArgOperand(0);
  Value* null = Constant::getNullValue(query.getType());
  Value* is_local = has_local_tag(builder, pointer);
  const unsigned wanted = query.getType()->getPointerAddressSpace();
  if (wanted == local_space) return builder.CreateSelect(is_local, untagged_local(builder, pointer), null);
  Value* is_private = builder.getFalse();
  if (private_size != 0) {
    Value* size = builder.getInt32(private_size);
    is_private = builder.CreateICmpULT(builder.CreateSub(address_bits(builder, pointer),
                                                         call_primitive(builder, gen::Primitive::private_base, {size})),
                                       size);
  }
  Value* matches = wanted == private_space ? is_private : builder.CreateNot(builder.CreateOr(is_local, is_private));
  return builder.CreateSelect(matches, builder.CreateIntToPtr(address_bits(builder, pointer), query.getType()), null);
}

void branch_on_space(Instruction& access, unsigned pointer_index) {
  IRBuilder<> builder(&access);
  Value* pointer = access.getOperand(pointer_index);
  std::array<Instruction*, 2> ends{};
  SplitBlockAndInsertIfThenElse(has_local_tag(builder, pointer), &access, ends.data(), &ends[1]);
  PHINode* result = access.getType()->isVoidTy() ? nullptr : IRBuilder<>(&access).CreatePHI(access.getType(), 2);
  for (Instruction* end : ends) {
    builder.SetInsertPoint(end);
    Value* own = end == ends[0] ? untagged_local(builder, pointer) : pointer;
    Instruction* copy = builder.Insert(access.clone());
    copy->setOperand(pointer_index, own);
    if (result) result->addIncoming(copy, end->getParent());
  }
  if (result) access.replaceAllUsesWith(result);
  access.eraseFromParent();
}

}  // namespace

void lower_generic_pointers(Function& kernel, uint32_t private_size) {
  std::vector<std::pair<Instruction*, unsigned>> accesses;
  bool any_is_local = false;
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    IRBuilder<> builder(&instruction);
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call && call->getCalledFunction() && is_space_query(call->getCalledFunction()->getName())) {
      replace_instruction(*call, answer_query(builder, *call, private_size));
    } else if (auto* cast = dyn_cast<AddrSpaceCastInst>(&instruction)) {
      Value* pointer = cast->getOperand(0);
      any_is_local |= cast->getSrcAddressSpace() == local_space;
      Value* bits = address_bits(builder, pointer);
      if (cast->getSrcAddressSpace() == local_space)
        bits = builder.CreateSelect(builder.CreateIsNull(bits), bits, builder.CreateOr(bits, local_tag));
      replace_instruction(*cast, cast->getDestAddressSpace() == local_space
                                     ? untagged_local(builder, pointer)
                                     : builder.CreateIntToPtr(bits, cast->getType()));
    } else if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      const unsigned index = isa<StoreInst>(instruction);
      if (instruction.getOperand(index)->getType()->getPointerAddressSpace() == generic_space)
        accesses.emplace_back(&instruction, index);
    }
  }
  if (!any_is_local) return;
  for (const auto& [access, index] : accesses) branch_on_space(*access, index);
}

}  // namespace cruller::jit
