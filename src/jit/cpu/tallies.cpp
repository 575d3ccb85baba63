#include "jit/cpu/tallies.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "common/memory_limits.h"
#include "jit/cpu/vectorise/guards.h"
#include "jit/passes/address_spaces.h"
#include "jit/passes/item_function.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// They live on the stack, and are all visited at the end of every span.
constexpr unsigned max_tallied = 1024;

ConstantRange range_of_index(Value* index, const DataLayout& layout) {
  if (isa<ZExtInst, SExtInst>(index))
    return range_of_index(cast<User>(index)->getOperand(0), layout)
        .castOp(cast<CastInst>(index)->getOpcode(), index->getType()->getIntegerBitWidth());
  return computeConstantRange(index, true)
      .intersectWith(ConstantRange::fromKnownBits(computeKnownBits(index, layout), true));
}

/// How many elements the additions through `pointer` may reach, or over the limit if it has any other use.
uint64_t elements_reached(Value& pointer, const ConstantRange& offset, const DataLayout& layout) {
  uint64_t count = 0;
  for (User* user : pointer.users()) {
    auto* atomic = dyn_cast<AtomicRMWInst>(user);
    MapVector<Value*, APInt> indices;
    APInt fixed(64, 0);
    if (auto* step = dyn_cast<GEPOperator>(user); step && step->collectOffset(layout, 64, indices, fixed)) {
      ConstantRange further = offset.add(fixed);
      for (const auto& [index, scale] : indices)
        further = further.add(range_of_index(index, layout).sextOrTrunc(64).multiply(scale));
      count = std::max(count, elements_reached(*step, further, layout));
    } else if (atomic && is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, atomic->getOperation()) &&
               atomic->use_empty() && atomic->getType()->isIntegerTy(32)) {
      count = std::max(count, offset.getUnsignedMax().getZExtValue() / 4 + 1);
    } else {
      return UINT32_MAX;
    }
  }
  return count;
}

/// Each addition goes to the stand-in if the launch's buffers are apart, and else stays as it is.
void redirect(Value& pointer, Value* stand_in, Value* are_apart) {
  for (User* user : to_vector(pointer.users())) {
    if (auto* step = dyn_cast<GetElementPtrInst>(user)) {
      Value* further =
          IRBuilder<>(step).CreateGEP(step->getSourceElementType(), stand_in, to_vector_of<Value*>(step->indices()));
      redirect(*step, further, are_apart);
      continue;
    }
    auto* addition = cast<AtomicRMWInst>(user);
    Instruction *apart = nullptr, *aliased = nullptr;
    SplitBlockAndInsertIfThenElse(are_apart, addition, &apart, &aliased, likely(user->getContext()));
    IRBuilder<>(apart).Insert(addition->clone())->setOperand(AtomicRMWInst::getPointerOperandIndex(), stand_in);
    addition->moveBefore(aliased);
  }
}

/// Whether it might reach a counter by a pointer that is no argument, as one in shared virtual memory can.
bool follows_unknown_pointer(Instruction& instruction) {
  if (isa<IntToPtrInst>(instruction)) return true;
  auto* load = dyn_cast<LoadInst>(&instruction);
  if (!load || !load->getType()->isPtrOrPtrVectorTy()) return false;
  auto* source = dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand(), 0));
  return !source || !is_image(*source);
}

/// Whether a work-item might tell another thread that its additions are done.
bool may_signal(Instruction& instruction) {
  if (auto* atomic = dyn_cast<AtomicRMWInst>(&instruction)) {
    return atomic->getPointerAddressSpace() != local_space &&
           (!atomic->use_empty() || atomic->getOrdering() != AtomicOrdering::Monotonic);
  }
  return instruction.isAtomic() || instruction.isVolatile();
}

}  // namespace

std::vector<Tally> redirect_to_tallies(Function& item) {
  std::vector<Tally> tallies;
  if (any_of(instructions(item), may_signal) || any_of(instructions(item), follows_unknown_pointer)) return tallies;
  unsigned used = 0;
  for (unsigned i = 0; i < param_index(item, Param::global_id); ++i) {
    Argument& argument = *item.getArg(i);
    if (argument.getType() != PointerType::get(item.getContext(), global_space)) continue;
    const uint64_t count = elements_reached(argument, APInt(64, 0), item.getDataLayout());
    if (count == 0 || used + count > max_tallied) continue;
    IRBuilder<> builder(&item.front().front());
    Value* are_apart = builder.CreateIsNotNull(param(item, Param::buffers_are_apart));
    redirect(argument, builder.CreateConstGEP1_32(builder.getInt32Ty(), param(item, Param::tallies), used), are_apart);
    tallies.push_back({i, used, static_cast<unsigned>(count)});
    used += count;
  }
  return tallies;
}

Value* start_tallies(IRBuilder<>& builder, ArrayRef<Tally> tallies) {
  if (tallies.empty()) return nullptr;
  const unsigned count = tallies.back().start + tallies.back().count;
  // Like all local memory, it has slack for the vectoriser.
  constexpr unsigned slack = host_slack / sizeof(uint32_t);
  Value* memory = builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), count + 2 * slack));
  memory = builder.CreateAddrSpaceCast(builder.CreateConstGEP1_32(builder.getInt32Ty(), memory, slack),
                                       builder.getPtrTy(local_space));
  builder.CreateMemSet(memory, builder.getInt8(0), count * sizeof(uint32_t), Align(4));
  return memory;
}

void hand_in_tallies(IRBuilder<>& builder, ArrayRef<Tally> tallies, Value* memory, ArrayRef<Value*> arguments) {
  Type* word = builder.getInt32Ty();
  for (const Tally& tally : tallies) {
    BasicBlock* before = builder.GetInsertBlock();
    auto block = [&] { return BasicBlock::Create(builder.getContext(), "hand_in", before->getParent()); };
    BasicBlock *top = block(), *add = block(), *next = block(), *done = block();
    builder.CreateBr(top);
    builder.SetInsertPoint(top);
    PHINode* i = builder.CreatePHI(word, 2);
    Value* sum =
        builder.CreateLoad(word, builder.CreateGEP(word, memory, builder.CreateAdd(i, builder.getInt32(tally.start))));
    // The buffer may be shorter than the index allows, so only what was used is touched.
    builder.CreateCondBr(builder.CreateIsNull(sum), next, add);
    builder.SetInsertPoint(add);
    builder.CreateAtomicRMW(AtomicRMWInst::Add, builder.CreateGEP(word, arguments[tally.argument], i), sum, Align(4),
                            AtomicOrdering::Monotonic);
    builder.CreateBr(next);
    builder.SetInsertPoint(next);
    Value* following = builder.CreateAdd(i, builder.getInt32(1));
    i->addIncoming(builder.getInt32(0), before);
    i->addIncoming(following, next);
    builder.CreateCondBr(builder.CreateICmpULT(following, builder.getInt32(tally.count)), top, done);
    builder.SetInsertPoint(done);
  }
}

}  // namespace cruller::jit
