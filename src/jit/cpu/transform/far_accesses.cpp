#include "jit/cpu/transform/far_accesses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "common/cpu_abi.h"
#include "jit/analysis/addresses.h"
#include "jit/cpu/analysis/costs.h"
#include "jit/cpu/analysis/shapes.h"
#include "jit/cpu/primitives/names.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/item.h"
#include "jit/ir/loop_unroller.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr int64_t cache_line = 64;
constexpr unsigned walk_unrolling = 8;
constexpr unsigned largest_unrolled_body = 60;

Shapes::Seeds steps_along_x(Function& region) {
  make_structured(region);
  Shapes::Seeds seeds;
  for (Param id : {Param::global_id, Param::local_id, Param::index}) seeds[param(region, id)] = Shape::strided(2, 1);
  return seeds;
}

/// How a function's addresses move from one work-item to the next.
class Strides {
 public:
  explicit Strides(Function& region)
      : shapes(region, 2, steps_along_x(region)),
        addresses_(region.getDataLayout(), [this](Value* value) { return !shapes.is_uniform(value); }) {}

  /// The bytes between neighbours' accesses, if they are far apart. 0 stands for a pitch that is not known.
  std::optional<int64_t> far_pitch(Instruction& access) {
    if (!isa<LoadInst, StoreInst>(access) || getLoadStoreAddressSpace(&access) != global_space) return {};
    for (const AddressTerm& term : addresses_.split(getLoadStorePointerOperand(&access)).terms) {
      if (shapes.of(addresses_.value_of(term.leaf)).kind != Shape::linear) continue;
      if (term.factor != 0 && !is_pixel_size(addresses_.value_of(term.factor))) return 0;
      const int64_t step = static_cast<int32_t>(term.coefficient);
      if (std::abs(step) > cache_line) return step;
    }
    return {};
  }

  /// Whether each round of the loop moves the access on by its own size.
  bool walks(const Loop& loop, Instruction& access) {
    const uint64_t size = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
    return !getLoadStoreType(&access)->isVectorTy() &&
           any_of(addresses_.split(getLoadStorePointerOperand(&access)).terms, [&](const AddressTerm& term) {
             auto* counter = dyn_cast<PHINode>(addresses_.value_of(term.leaf));
             return counter && counter->getParent() == loop.getHeader() && term.factor == 0 &&
                    term.coefficient == size &&
                    match(counter->getIncomingValueForBlock(loop.getLoopLatch()), m_Add(m_Specific(counter), m_One()));
           });
  }

  const Loop* loop_of(Instruction& access) const { return shapes.structure().loops().getLoopFor(access.getParent()); }

  const Shapes shapes;

 private:
  static bool is_pixel_size(Value* factor) {
    auto* load = dyn_cast<LoadInst>(factor);
    int64_t offset = 0;
    Value* view =
        load ? GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout()) : nullptr;
    return isa_and_nonnull<Argument>(view) && is_image(*cast<Argument>(view)) &&
           offset == offsetof(cpu::ImageView, pixel_size);
  }

  AddressSplitter addresses_;
};

/// How many rows a packet may work on before their lines evict one another. Nothing if it has no far access.
std::optional<unsigned> most_rows_at_once(Function& region) {
  constexpr uint64_t way_size = 4096, ways = 8;
  Strides strides(region);
  uint64_t sets = way_size / cache_line;
  SmallVector<Instruction*> accesses;
  for (Instruction& access : instructions(region)) {
    const auto pitch = strides.far_pitch(access);
    if (!pitch) continue;
    sets = std::min(sets, way_size / MinAlign(*pitch, way_size));
    accesses.push_back(&access);
  }
  if (accesses.empty()) return {};
  // A walk is unrolled, so it takes much of a line at each visit. One alone can afford to lose its lines in between.
  const Loop* loop = strides.loop_of(*accesses[0]);
  const bool is_one_walk = accesses.size() == 1 && loop && strides.walks(*loop, *accesses[0]);
  return std::max<uint64_t>(sets * ways / 2, is_one_walk ? 2 * ways : ways);
}

}  // namespace

void survey_rows(Function& item) {
  if (note(item, Note::scalar)) return;
  const std::optional<unsigned> most_rows = most_rows_at_once(item);
  if (most_rows) {
    set_note(item, Note::crosses_rows, true);
    set_note(item, Note::widest, std::min(note(item, Note::widest), *most_rows));
  }
  const bool may_reorder = !note(item, Note::has_sub_groups) && param(item, Param::printf_buffer)->use_empty();
  if ((note(item, Note::has_barriers) || most_rows) && may_reorder && uses_rows(item))
    set_note(item, Note::by_column, true);
}

void mark_transposing_accesses(Function& packet) {
  if (!note(packet, Note::crosses_rows) || !note(packet, Note::by_column) || note(packet, Note::has_barriers)) return;
  Strides strides(packet);
  for (Instruction& access : instructions(packet)) {
    if (strides.far_pitch(access) && !strides.loop_of(access))
      access.setMetadata(transposing_mark, MDNode::get(packet.getContext(), {}));
  }
}

unsigned unroll_row_walks(Function& region) {
  if (!note(region, Note::crosses_rows)) return 0;
  SmallVector<BasicBlock*> bodies;
  {
    Strides strides(region);
    const Shapes& shapes = strides.shapes;
    for (const Loop* loop : shapes.structure().loops().getLoopsInPreorder()) {
      BasicBlock& body = *loop->getHeader();
      if (loop->getNumBlocks() > 1 || body.size() > largest_unrolled_body || shapes.is_divergent(body)) continue;
      if (any_of(body, [&](Instruction& access) { return strides.far_pitch(access) && strides.walks(*loop, access); }))
        bodies.push_back(&body);
    }
  }
  if (bodies.empty()) return 0;

  unsigned unrolled = 0;
  {
    LoopUnroller unroller(region);
    for (BasicBlock* body : bodies) unrolled += unroller.unroll(*unroller.loops.getLoopFor(body), walk_unrolling);
  }
  run_passes(region, {Stock::simplify_cfg, Stock::instcombine});
  return unrolled;
}

}  // namespace cruller::jit
