#include "jit/cpu/vectorise/merge_accesses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>

#include <map>

#include "jit/cpu/vectorise/guards.h"
#include "jit/cpu/vectorise/likely_offsets.h"
#include "jit/passes/address_spaces.h"
#include "jit/passes/item_function.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr int64_t max_merged_bytes = 32;

/// Loads, or stores, of one type at known distances, with nothing between them that forbids bringing them together.
struct AccessFamily {
  std::map<Value*, uint32_t> unknowns;
  Instruction* eldest = nullptr;
  uint32_t origin = 0;
  std::map<int32_t, Instruction*> members{};  ///< By offset from `origin`.
};

class Merger {
 public:
  Merger(Function& region, const Shapes& shapes, unsigned lanes, bool buffers_are_apart)
      : lanes_(lanes), shapes_(shapes), layout_(region.getDataLayout()), buffers_are_apart_(buffers_are_apart) {
    for (BasicBlock& block : region) {
      for (Instruction& instruction : block) visit(instruction);
      close_where([](AccessFamily&) { return true; });
    }
  }

  size_t accesses_saved() const {
    size_t saved = 0;
    for (const SmallVector<Instruction*>& run : runs_) saved += run.size() - 1;
    return saved;
  }

  unsigned merge() {
    for (const SmallVector<Instruction*>& run : runs_) isa<LoadInst>(run[0]) ? merge_loads(run) : merge_stores(run);
    return runs_.size();
  }

 private:
  bool may_overlap(Instruction& access, Instruction& other) const {
    if (access.hasMetadata(LLVMContext::MD_invariant_load) || other.hasMetadata(LLVMContext::MD_invariant_load))
      return false;
    if (!isa<LoadInst, StoreInst>(other) || other.isAtomic()) return true;
    const unsigned a = getLoadStoreAddressSpace(&access), b = getLoadStoreAddressSpace(&other);
    if (a != b) return a == generic_space || b == generic_space;
    const auto* first = dyn_cast<Argument>(getUnderlyingObject(getLoadStorePointerOperand(&access)));
    const auto* second = dyn_cast<Argument>(getUnderlyingObject(getLoadStorePointerOperand(&other)));
    if (!first || !second || first == second) return true;
    return !(buffers_are_apart_ && a == global_space) && !first->hasNoAliasAttr() && !second->hasNoAliasAttr();
  }

  void visit(Instruction& instruction) {
    if (!instruction.mayReadOrWriteMemory()) return;
    Value* pointer = getLoadStorePointerOperand(&instruction);
    Type* type = pointer ? getLoadStoreType(&instruction) : nullptr;
    const bool is_candidate = pointer && !instruction.isAtomic() && !instruction.isVolatile() &&
                              !shapes_.is_uniform(pointer) && (type->isIntegerTy() || type->isFloatingPointTy()) &&
                              layout_.typeSizeEqualsStoreSize(type) && isPowerOf2_32(type->getScalarSizeInBits());
    SplitAddress address;
    if (is_candidate) address.add(pointer, 1);
    const int32_t size = is_candidate ? type->getScalarSizeInBits() / 8 : 0;
    auto accepts = [&](AccessFamily& family) {
      const int32_t offset = address.constant - family.origin;
      return is_candidate && family.eldest->getOpcode() == instruction.getOpcode() &&
             getLoadStoreType(family.eldest) == type &&
             getLoadStorePointerOperand(family.eldest)->getType() == pointer->getType() &&
             family.unknowns == address.unknowns && offset % size == 0 &&
             (isa<LoadInst>(instruction) || !family.members.contains(offset));
    };
    close_where([&](AccessFamily& family) {
      return (instruction.mayWriteToMemory() || isa<StoreInst>(family.eldest)) && !accepts(family) &&
             may_overlap(*family.eldest, instruction);
    });
    if (!is_candidate) return;
    auto family = find_if(open_, accepts);
    if (family == open_.end()) family = open_.insert(family, {address.unknowns, &instruction, address.constant});
    family->members.emplace(address.constant - family->origin, &instruction);
  }

  void close_where(function_ref<bool(AccessFamily&)> ends) {
    std::erase_if(open_, [&](AccessFamily& family) {
      if (!ends(family)) return false;
      if (family.members.size() > 1) find_runs(family);
      return true;
    });
  }

  void find_runs(const AccessFamily& family) {
    // A run that reached into the next work-item's elements would be slower than its parts.
    int64_t room = max_merged_bytes;
    if (const auto offsets = likely_offsets(shapes_, lanes_, getLoadStorePointerOperand(family.eldest))) {
      int64_t stride = 0;
      for (unsigned lane = 1; lane < lanes_; ++lane)
        stride = std::max(stride, std::abs(int64_t{int32_t((*offsets)[lane] - (*offsets)[lane - 1])}));
      if (stride != 0) room = std::min(room, stride);
    }
    const int64_t size = layout_.getTypeStoreSize(getLoadStoreType(family.eldest));
    for (auto member = family.members.begin(); member != family.members.end();) {
      SmallVector<Instruction*> run = {member->second};
      for (int64_t bytes = size; bytes + size <= room && run.size() < 16; bytes += size) {
        const auto next = family.members.find(member->first + bytes);
        if (next == family.members.end()) break;
        run.push_back(next->second);
      }
      if (static_cast<int64_t>(run.size()) * size != room || run.size() > 6) run.resize(bit_floor(run.size()));
      std::advance(member, run.size());
      if (run.size() > 1) runs_.push_back(std::move(run));
    }
  }

  /// The address of a run's first element, from that of `member`, where the builder stands.
  Value* start_of(IRBuilder<>& builder, ArrayRef<Instruction*> run, Instruction* const* member) const {
    const int64_t back = (member - run.begin()) * layout_.getTypeStoreSize(getLoadStoreType(*member));
    Value* pointer = getLoadStorePointerOperand(*member);
    return back == 0 ? pointer : builder.CreatePtrAdd(pointer, builder.getInt64(-back));
  }

  static bool is_earlier(Instruction* a, Instruction* b) { return a->comesBefore(b); }

  void merge_loads(ArrayRef<Instruction*> run) const {
    const auto* earliest = std::ranges::min_element(run, is_earlier);
    IRBuilder<> builder(*earliest);
    Value* vector = builder.CreateAlignedLoad(FixedVectorType::get(run[0]->getType(), run.size()),
                                              start_of(builder, run, earliest), getLoadStoreAlignment(run[0]));
    for (const auto& [i, load] : enumerate(run)) {
      builder.SetInsertPoint(load);
      load->replaceAllUsesWith(builder.CreateExtractElement(vector, i));
    }
    for (Instruction* load : run) load->eraseFromParent();
  }

  void merge_stores(ArrayRef<Instruction*> run) const {
    const auto* latest = std::ranges::max_element(run, is_earlier);
    IRBuilder<> builder(*latest);
    Value* vector = PoisonValue::get(FixedVectorType::get(getLoadStoreType(run[0]), run.size()));
    for (const auto& [i, store] : enumerate(run)) vector = builder.CreateInsertElement(vector, store->getOperand(0), i);
    builder.CreateAlignedStore(vector, start_of(builder, run, latest), getLoadStoreAlignment(run[0]));
    for (Instruction* store : run) store->eraseFromParent();
  }

  unsigned lanes_;
  const Shapes& shapes_;
  const DataLayout& layout_;
  bool buffers_are_apart_;
  std::vector<AccessFamily> open_;
  std::vector<SmallVector<Instruction*>> runs_;
};

}  // namespace

unsigned merge_neighbouring_accesses(Function& region, unsigned lanes, bool may_decline) {
  const Shapes shapes(region, lanes);
  Merger careful(region, shapes, lanes, false);
  Merger bold(region, shapes, lanes, may_decline);
  if (bold.accesses_saved() <= careful.accesses_saved()) return careful.merge();
  IRBuilder<> builder(&region.front().front());
  require(builder, builder.CreateIsNotNull(param(region, Param::buffers_are_apart)));
  return bold.merge();
}

}  // namespace cruller::jit
