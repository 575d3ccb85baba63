#include "jit/passes/space_queries.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "jit/ir/address_spaces.h"
#include "jit/ir/stock.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr unsigned space_tag_shift = 62;

/// A global pointer has none, so that those which the host and other kernels stored stay valid.
uint64_t space_tag(unsigned space) { return space == private_space ? 1 : space == local_space ? 2 : 0; }

bool is_generic(const Value* value) {
  return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == generic_space;
}

std::optional<unsigned> evident_space(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  const auto differs = [&](const Value* object) {
    return is_generic(object) || object->getType() != objects[0]->getType();
  };
  if (objects.empty() || any_of(objects, differs)) return std::nullopt;
  return objects[0]->getType()->getPointerAddressSpace();
}

Value* without_space_tag(IRBuilder<>& builder, Value* pointer) {
  Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  return builder.CreateIntToPtr(builder.CreateAnd(address, (uint64_t{1} << space_tag_shift) - 1), pointer->getType());
}

void tag_generic_pointers(Function& kernel) {
  SmallVector<Constant*> variables;
  for (GlobalVariable& variable : kernel.getParent()->globals()) {
    if (variable.getAddressSpace() == local_space) variables.push_back(&variable);
  }
  convertUsersOfConstantsToInstructions(variables, &kernel);
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    IRBuilder<> builder(&instruction);
    if (auto* cast = dyn_cast<AddrSpaceCastInst>(&instruction); cast && is_generic(cast)) {
      Value* address = builder.CreatePtrToInt(cast->getOperand(0), builder.getInt64Ty());
      Value* tagged = builder.CreateOr(address, space_tag(cast->getSrcAddressSpace()) << space_tag_shift);
      cast->replaceAllUsesWith(builder.CreateIntToPtr(
          builder.CreateSelect(builder.CreateIsNull(address), address, tagged), cast->getType()));
      cast->eraseFromParent();
      continue;
    }
    if (!isa<AddrSpaceCastInst, LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction))
      continue;
    for (Use& operand : instruction.operands()) {
      const bool is_address =
          isa<MemIntrinsic>(instruction) || operand.getOperandNo() == (isa<StoreInst>(instruction) ? 1 : 0);
      if (is_address && is_generic(operand)) operand.set(without_space_tag(builder, operand));
    }
  }
}

SmallVector<CallInst*> space_queries_in(Function& kernel) {
  SmallVector<CallInst*> queries;
  for (Instruction& instruction : instructions(kernel)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call && call->getCalledFunction() && is_space_query(call->getCalledFunction()->getName()))
      queries.push_back(call);
  }
  return queries;
}

}  // namespace

bool is_space_query(std::string_view name) {
  return name == "__to_global" || name == "__to_local" || name == "__to_private";
}

void answer_space_queries(Function& kernel) {
  if (space_queries_in(kernel).empty()) return;
  run_passes(kernel, {Stock::sroa, Stock::early_cse});
  const SmallVector<CallInst*> queries = space_queries_in(kernel);
  const bool tagged = any_of(queries, [](CallInst* query) { return !evident_space(query->getArgOperand(0)); });
  if (tagged) tag_generic_pointers(kernel);
  for (CallInst* query : queries) {
    IRBuilder<> builder(query);
    Value* pointer = query->getArgOperand(0);
    const unsigned wanted = query->getType()->getPointerAddressSpace();
    Value* matches =
        tagged ? builder.CreateICmpEQ(
                     builder.CreateLShr(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), space_tag_shift),
                     builder.getInt64(space_tag(wanted)))
               : builder.getInt1(evident_space(pointer) == wanted);
    Value* named =
        builder.CreateAddrSpaceCast(tagged ? without_space_tag(builder, pointer) : pointer, query->getType());
    query->replaceAllUsesWith(builder.CreateSelect(matches, named, Constant::getNullValue(query->getType())));
    query->eraseFromParent();
  }
}

}  // namespace cruller::jit
