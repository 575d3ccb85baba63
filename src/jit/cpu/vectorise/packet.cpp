#include "jit/cpu/vectorise/packet.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>

#include "jit/cpu/primitives/collectives.h"
#include "jit/cpu/primitives/requirements.h"
#include "jit/ir/notes.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;

Function& declare_packet(Function& region) {
  SmallVector<Type*> parameters(region.getFunctionType()->params());
  if (role_of(region) == Role::general) parameters.push_back(Type::getInt32Ty(region.getContext()));
  Function& function =
      *Function::Create(FunctionType::get(region.getReturnType(), parameters, false), GlobalValue::ExternalLinkage,
                        region.getName() + ".packet", region.getParent());
  function.addFnAttrs(AttrBuilder(region.getContext(), region.getAttributes().getFnAttrs()));
  function.copyMetadata(&region, 0);
  // `noalias` is left out: it speaks of one work-item's accesses, and a packet also rewrites bytes that are not its
  // own.
  for (Argument& argument : region.args()) {
    function.getArg(argument.getArgNo())->setName(argument.getName());
    AttrBuilder attributes(region.getContext(), region.getAttributes().getParamAttrs(argument.getArgNo()));
    function.addParamAttrs(argument.getArgNo(), attributes.removeAttribute(Attribute::NoAlias));
  }
  return function;
}

unsigned count_gathers(Function& region, const Shapes& shapes) {
  return count_if(instructions(region), [&](Instruction& load) {
    return isa<LoadInst>(load) && shapes.of(load.getOperand(0)).kind == Shape::varying;
  });
}

}  // namespace

Packet::Packet(Function& region, const Isa& isa, Remarks& remarks, bool is_variant)
    : region(region),
      function(declare_packet(region)),
      isa(isa),
      may_be_partial(role_of(region) == Role::general),
      is_brief(may_be_partial && !is_variant),
      lanes(note(region, Note::lanes)),
      shapes(region, lanes),
      has_many_gathers(count_gathers(region, shapes) >= 4),
      layout(region.getDataLayout()),
      builder(region.getContext()),
      remarks(remarks) {
  builder.SetInsertPoint(new_block());
  for (Argument& argument : region.args()) firsts_[&argument] = function.getArg(argument.getArgNo());
}

Value* Packet::first(Value* value) const { return llvm::isa<Instruction, Argument>(value) ? firsts_.at(value) : value; }

Value* Packet::vector(Value* value) { return shapes.is_uniform(value) ? broadcast(first(value)) : vectors_.at(value); }

Type* Packet::widen(Type* type) const {
  if (auto* record = dyn_cast<StructType>(type)) {
    return StructType::get(type->getContext(),
                           to_vector(map_range(record->elements(), [&](Type* field) { return widen(field); })));
  }
  return FixedVectorType::get(type->getScalarType(), lanes * element_count(type));
}

Value* Packet::broadcast(Value* value) {
  Type* type = value->getType();
  if (!type->isVectorTy()) return builder.CreateVectorSplat(lanes, value);
  SmallVector<int, 128> indices;
  for (unsigned i = 0; i < lanes * element_count(type); ++i) indices.push_back(i % element_count(type));
  return builder.CreateShuffleVector(value, indices);
}

Value* Packet::blend(Value* condition, Value* a, Value* b) {
  const unsigned count = element_count(a->getType()) / lanes;
  if (count == 1) return builder.CreateSelect(condition, a, b);
  // LLVM repeats the elements of a vector of i1 one at a time, so they are repeated as words, or else need not be.
  const unsigned bits = a->getType()->getScalarSizeInBits() * count;
  if (bits >= 8 && bits <= 32 && isPowerOf2_32(bits)) {
    Type* words = widen(builder.getIntNTy(bits));
    Value* first = builder.CreateBitCast(builder.CreateFreeze(a), words);
    return builder.CreateBitCast(
        builder.CreateSelect(condition, first, builder.CreateBitCast(builder.CreateFreeze(b), words)), a->getType());
  }
  Value* own = builder.CreateSExt(condition, full_mask()->getType());
  return builder.CreateSelect(active(builder.CreateShuffleVector(own, createReplicatedMask(count, lanes))), a, b);
}

Value* Packet::active(Value* of) {
  if (!of) of = full_mask();
  return of->getType()->isIntOrIntVectorTy(1) ? of : builder.CreateIsNeg(of);
}

Value* Packet::active_bits() {
  return builder.CreateZExt(builder.CreateBitCast(active(mask), builder.getIntNTy(lanes)), builder.getInt32Ty());
}

Value* Packet::first_active(Value* vector) {
  if (!mask) return builder.CreateExtractElement(vector, uint64_t{0});
  return builder.CreateExtractElement(vector,
                                      builder.CreateBinaryIntrinsic(Intrinsic::cttz, active_bits(), builder.getTrue()));
}

Value* Packet::any(Value* of) {
  Value* folded = fold_to(builder, Combine::bit_or, of, isa.has(Feature::mask_registers) ? lanes : isa.words());
  return builder.CreateIsNotNull(
      builder.CreateBitCast(active(folded), builder.getIntNTy(element_count(folded->getType()))));
}

Value* Packet::all(Value* of) {
  Value* folded = fold_to(builder, Combine::bit_and, of, isa.has(Feature::mask_registers) ? lanes : isa.words());
  Type* bits = builder.getIntNTy(element_count(folded->getType()));
  return builder.CreateICmpEQ(builder.CreateBitCast(active(folded), bits), Constant::getAllOnesValue(bits));
}

BasicBlock* Packet::new_block() { return BasicBlock::Create(builder.getContext(), "", &function); }

AllocaInst* Packet::temporary(Type* type) {
  AllocaInst* variable = IRBuilder<>(&function.front(), function.front().begin()).CreateAlloca(type);
  variable->setAlignment(std::min(variable->getAlign(), Align(isa.register_bytes)));
  return variable;
}

void Packet::spill(Value* vector, AllocaInst* to) {
  // Intel's processors cannot hand the upper half of a 64-byte store to a scalar load, which waits for the cache.
  // `volatile` keeps LLVM from joining the stores again, or seeing through them.
  const unsigned count = element_count(vector->getType());
  const uint64_t size = layout.getTypeStoreSize(vector->getType()->getScalarType());
  const unsigned step = std::max<uint64_t>(32 / size, 1);
  for (unsigned at = 0; at < count; at += step) {
    Value* part = builder.CreateShuffleVector(vector, createSequentialMask(at, std::min(step, count - at), 0));
    builder.CreateAlignedStore(part, builder.CreatePtrAdd(to, builder.getInt64(at * size)),
                               commonAlignment(to->getAlign(), at * size), true);
  }
}

Value* Packet::choose(Value* condition, function_ref<Value*()> usual, function_ref<Value*()> otherwise) {
  BasicBlock* starts[] = {new_block(), new_block()};
  builder.CreateCondBr(condition, starts[0], starts[1], likely(builder.getContext()));
  SmallVector<std::pair<Value*, BasicBlock*>, 2> ends;
  for (const auto& [start, arm] : zip(starts, std::array{usual, otherwise})) {
    builder.SetInsertPoint(start);
    Value* result = arm();
    ends.emplace_back(result, builder.GetInsertBlock());
  }
  builder.SetInsertPoint(new_block());
  PHINode* result = ends[0].first ? builder.CreatePHI(ends[0].first->getType(), 2) : nullptr;
  for (const auto& [value, end] : ends) {
    BranchInst::Create(builder.GetInsertBlock(), end);
    if (result) result->addIncoming(value, end);
  }
  return result;
}

}  // namespace cruller::jit
