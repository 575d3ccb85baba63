#include "jit/ptx/byte_runs.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

#include "jit/ir/address_spaces.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr int64_t word_size = 4, longest_run = 64;

struct NarrowLoad {
  LoadInst* load;
  int64_t begin, end;  ///< From a pointer that its neighbours share.
};

bool is_in_buffer(const Value* pointer) {
  const auto* argument = dyn_cast<Argument>(getUnderlyingObject(pointer, 0));
  return argument && !argument->hasByValAttr();
}

void load_as_words(Value* base, ArrayRef<NarrowLoad> run, int64_t end) {
  const int64_t begin = run.front().begin;
  const bool is_aligned = run.front().load->getAlign() >= word_size;
  const int64_t count = divideCeil(end - begin, word_size) + !is_aligned;
  int64_t before = 0;
  LoadInst* first = run.front().load;
  for (const NarrowLoad& member : run) {
    before += divideCeil(member.end - member.begin, member.load->getAlign().value());
    if (member.load->comesBefore(first)) first = member.load;
  }
  if (before < 2 * count) return;

  IRBuilder<> builder(first);
  Type* word = builder.getInt32Ty();
  Value* start = builder.CreatePtrAdd(base, builder.getInt64(begin));
  Value* excess = is_aligned ? builder.getInt64(0)
                             : builder.CreateAnd(builder.CreatePtrToInt(start, builder.getInt64Ty()), word_size - 1);
  start = builder.CreatePtrAdd(start, builder.CreateNeg(excess));
  Value* shift = builder.CreateShl(builder.CreateTrunc(excess, word), 3);
  SmallVector<Value*> words;
  for (int64_t i = 0; i < count; ++i) {
    const Align alignment =
        commonAlignment(is_aligned ? run.front().load->getAlign() : Align(word_size), i * word_size);
    words.push_back(builder.CreateAlignedLoad(word, builder.CreateConstGEP1_64(word, start, i), alignment));
  }
  for (int64_t i = 0; !is_aligned && i + 1 < count; ++i)
    words[i] = builder.CreateIntrinsic(Intrinsic::fshr, word, {words[i + 1], words[i], shift});
  for (const NarrowLoad& member : run) {
    builder.SetInsertPoint(member.load);
    Type* type = member.load->getType();
    const int64_t size = type->getScalarSizeInBits() / 8;
    Value* value = PoisonValue::get(type);
    for (int64_t i = 0, at = member.begin - begin; at < member.end - begin; ++i, at += size) {
      Value* bits = builder.CreateLShr(words[at / word_size], at % word_size * 8);
      if (at % word_size + size > word_size)
        bits = builder.CreateOr(bits, builder.CreateShl(words[at / word_size + 1], 24));
      Value* element = builder.CreateTrunc(bits, type->getScalarType());
      value = type->isVectorTy() ? builder.CreateInsertElement(value, element, i) : element;
    }
    member.load->replaceAllUsesWith(value);
  }
}

void find_runs(Value* base, SmallVector<NarrowLoad>& loads) {
  sort(loads, [](const NarrowLoad& a, const NarrowLoad& b) {
    return a.begin != b.begin ? a.begin < b.begin : a.load->comesBefore(b.load);
  });
  for (size_t first = 0, next = 0; first < loads.size(); first = next) {
    int64_t end = loads[first].end;
    for (next = first + 1;
         next < loads.size() && loads[next].begin < end + word_size && end - loads[first].begin < longest_run; ++next)
      end = std::max(end, loads[next].end);
    load_as_words(base, ArrayRef(loads).slice(first, next - first), end);
  }
}

}  // namespace

void load_byte_runs_as_words(Function& entry) {
  const DataLayout& layout = entry.getDataLayout();
  for (BasicBlock& block : entry) {
    MapVector<Value*, SmallVector<NarrowLoad>> families;
    for (Instruction& instruction : block) {
      if (instruction.mayWriteToMemory() || instruction.isTerminator()) {
        for (auto& [base, loads] : families.takeVector()) find_runs(base, loads);
      }
      auto* load = dyn_cast<LoadInst>(&instruction);
      if (!load || !load->isSimple() || !is_contained({global_space, constant_space}, load->getPointerAddressSpace()) ||
          !(load->getType()->isIntOrIntVectorTy(8) || load->getType()->isIntOrIntVectorTy(16)) ||
          !is_in_buffer(load->getPointerOperand()))
        continue;
      int64_t offset = 0;
      Value* base = GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, layout);
      const auto size = static_cast<int64_t>(layout.getTypeStoreSize(load->getType()));
      if (load->getAlign() < word_size || size < word_size) families[base].push_back({load, offset, offset + size});
    }
  }
}

}  // namespace cruller::jit
