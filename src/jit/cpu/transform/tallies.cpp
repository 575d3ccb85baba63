#include "jit/cpu/transform/tallies.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "common/memory_limits.h"
#include "jit/analysis/linear_sums.h"
#include "jit/cpu/primitives/requirements.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"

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
    if (const auto step = isa<GetElementPtrInst>(user) ? linear_sum(user, layout) : std::nullopt) {
      ConstantRange further = offset.add(APInt(64, step->constant));
      for (const auto& [index, scale] : drop_begin(step->terms))
        further = further.add(range_of_index(index, layout).sextOrTrunc(64).multiply(APInt(64, scale)));
      count = std::max(count, elements_reached(*user, further, layout));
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

void redirect_to_tallies(Function& item) {
  if (note(item, Note::images) || note(item, Note::scalar)) return;
  const SmallVector<Function*> versions = kin_of(item);
  for (Function* version : versions) {
    if (any_of(instructions(*version), may_signal) || any_of(instructions(*version), follows_unknown_pointer)) return;
  }
  SmallVector<unsigned> tallies;
  unsigned used = 0;
  for (unsigned i = 0; i < param_index(item, Param::global_id); ++i) {
    if (item.getArg(i)->getType() != PointerType::get(item.getContext(), global_space)) continue;
    uint64_t count = 0;
    for (Function* version : versions)
      count = std::max(count, elements_reached(*version->getArg(i), APInt(64, 0), item.getDataLayout()));
    if (count == 0 || used + count > max_tallied) continue;
    for (Function* version : versions) {
      IRBuilder<> builder(&version->front().front());
      Value* are_apart = builder.CreateIsNotNull(param(*version, Param::buffers_are_apart));
      Value* stand_in = builder.CreateConstGEP1_32(builder.getInt32Ty(), param(*version, Param::tallies), used);
      redirect(*version->getArg(i), stand_in, are_apart);
    }
    tallies.append({i, static_cast<unsigned>(count)});
    used += count;
  }
  if (!tallies.empty()) set_note(item, Note::tallies, tallies);
}

std::vector<Tally> tallies_of(const Function& function) {
  std::vector<Tally> tallies;
  const SmallVector<unsigned> numbers = note_list(function, Note::tallies);
  for (unsigned i = 0, start = 0; i + 1 < numbers.size(); start += numbers[i + 1], i += 2)
    tallies.push_back({numbers[i], start, numbers[i + 1]});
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
