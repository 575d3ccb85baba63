#include "jit/cpu/transform/merge_accesses.h"

#include <llvm/IR/InstIterator.h>

#include "jit/analysis/neighbours.h"
#include "jit/cpu/analysis/likely_offsets.h"
#include "jit/cpu/primitives/requirements.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using Run = SmallVector<Member, 4>;

constexpr int64_t max_merged_bytes = 32;

class RunFinder {
 public:
  explicit RunFinder(Function& packet)
      : packet_(packet),
        lanes_(note(packet, Note::lanes)),
        shapes_(packet, lanes_),
        addresses_(packet.getDataLayout(), [this](Value* value) { return !shapes_.is_uniform(value); }) {}

  std::vector<Run> find(bool buffers_are_apart) {
    std::vector<Run> runs;
    const auto may_join = [&](Instruction& first, Instruction& later) {
      Type* type = getLoadStoreType(&first);
      return type == getLoadStoreType(&later) && !shapes_.is_uniform(getLoadStorePointerOperand(&first)) &&
             (type->isIntegerTy() || type->isFloatingPointTy()) && type->getScalarSizeInBits() >= 8 &&
             isPowerOf2_32(type->getScalarSizeInBits());
    };
    for (BasicBlock& block : packet_) {
      for (const Neighbours& group : find_neighbours(block, addresses_, buffers_are_apart, may_join)) {
        if (group.members.size() > 1) cut(group.members, runs);
      }
    }
    return runs;
  }

 private:
  /// A run that reached into the next work-item's elements would be slower than its parts.
  int64_t room_for(Instruction& access) const {
    const auto offsets = likely_offsets(shapes_, lanes_, getLoadStorePointerOperand(&access));
    int64_t stride = 0;
    for (unsigned lane = 1; offsets && lane < lanes_; ++lane)
      stride = std::max(stride, std::abs(int64_t{int32_t((*offsets)[lane] - (*offsets)[lane - 1])}));
    return stride == 0 ? max_merged_bytes : std::min(max_merged_bytes, stride);
  }

  void cut(ArrayRef<Member> rest, std::vector<Run>& runs) const {
    const int64_t room = room_for(*rest[0].access), size = rest[0].size;
    while (!rest.empty()) {
      int64_t count = 1;
      while (count < std::ssize(rest) && count < 16 && (count + 1) * size <= room &&
             rest[count].offset == rest[count - 1].end())
        ++count;
      const bool is_gathered_pixel = count == 3 && size == 1 && room == max_merged_bytes;
      if ((count * size != room && !is_gathered_pixel) || count > 6) count = bit_floor<uint64_t>(count);
      if (count > 1) runs.emplace_back(rest.take_front(count));
      rest = rest.drop_front(count);
    }
  }

  Function& packet_;
  unsigned lanes_;
  Shapes shapes_;
  AddressSplitter addresses_;
};

/// Each lane loads such a pixel as a word in any case. As an integer, it can be merged with the next.
void gather_pixels_as_words(Function& packet) {
  SmallVector<LoadInst*> loads;
  for (Instruction& load : make_filter_range(instructions(packet), IsaPred<LoadInst>)) {
    if (load.getType()->isVectorTy() && load.getType()->getPrimitiveSizeInBits() == 32 &&
        load.getType()->getScalarSizeInBits() >= 8)
      loads.push_back(cast<LoadInst>(&load));
  }
  if (loads.size() < 2) return;
  const unsigned lanes = note(packet, Note::lanes);
  const Shapes shapes(packet, lanes);
  erase_if(loads, [&](LoadInst* load) { return likely_offsets(shapes, lanes, load->getPointerOperand()); });
  for (LoadInst* load : loads) {
    IRBuilder<> builder(load);
    Instruction* word = load->clone();
    word->mutateType(builder.getInt32Ty());
    word->setMetadata(LLVMContext::MD_range, nullptr);
    load->replaceAllUsesWith(builder.CreateBitCast(builder.Insert(word), load->getType()));
    load->eraseFromParent();
  }
}

size_t accesses_saved(const std::vector<Run>& runs) {
  size_t saved = 0;
  for (const Run& run : runs) saved += run.size() - 1;
  return saved;
}

}  // namespace

unsigned merge_neighbouring_accesses(Function& packet) {
  gather_pixels_as_words(packet);
  RunFinder finder(packet);
  std::vector<Run> runs = finder.find(!note_list(packet, Note::fused).empty());
  if (role_of(packet) == Role::fast && note_list(packet, Note::fused).empty()) {
    if (std::vector<Run> bolder = finder.find(true); accesses_saved(bolder) > accesses_saved(runs)) {
      IRBuilder<> builder(&packet.front().front());
      require(builder, builder.CreateIsNotNull(param(packet, Param::buffers_are_apart)));
      runs = std::move(bolder);
    }
  }
  AccessJoiner joiner;
  for (const Run& run : runs) {
    Type* whole = FixedVectorType::get(getLoadStoreType(run[0].access), run.size());
    joiner.join(run, whole, getLoadStoreAlignment(run[0].access), [&](IRBuilder<>& builder, const Member& here) {
      Value* pointer = getLoadStorePointerOperand(here.access);
      const int64_t back = run[0].offset - here.offset;
      return back == 0 ? pointer : builder.CreatePtrAdd(pointer, builder.getInt64(back));
    });
  }
  joiner.finish();
  return runs.size();
}

}  // namespace cruller::jit
