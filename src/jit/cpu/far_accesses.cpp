#include "jit/cpu/far_accesses.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/cpu/vectorise/shapes.h"
#include "jit/passes/address_spaces.h"
#include "jit/passes/item_function.h"
#include "jit/passes/loop_unroller.h"
#include "jit/passes/optimise.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr const char* transposing_mark = "cruller.transposing";
constexpr int64_t cache_line = 64;
constexpr unsigned walk_unrolling = 8;
constexpr unsigned largest_unrolled_body = 60;

Shapes shapes_along_x(Function& region) {
  make_structured(region);
  Shapes::Seeds seeds;
  for (Param id : {Param::global_id, Param::local_id, Param::index}) seeds[param(region, id)] = Shape::strided(2, 1);
  return {region, 2, seeds};
}

/// Calls `visit` for each term of an address that is not itself a sum, with its factor.
bool any_term(Value* value, int64_t factor, function_ref<bool(Value*, int64_t)> visit, unsigned depth = 0) {
  auto* instruction = depth < 12 ? dyn_cast<Instruction>(value) : nullptr;
  if (instruction && isa<SExtInst, ZExtInst>(value))
    return any_term(instruction->getOperand(0), factor, visit, depth + 1);
  const auto terms = instruction ? linear_terms(*instruction) : std::nullopt;
  if (!terms) return visit(value, factor);
  return any_of(*terms, [&](const auto& term) {
    return any_term(term.first, static_cast<uint64_t>(factor) * term.second, visit, depth + 1);
  });
}

/// The bytes between neighbouring work-items' accesses, if they are far apart. 0 stands for a pitch that is not known.
std::optional<int64_t> far_pitch(const Shapes& shapes, Instruction& access) {
  if (!isa<LoadInst, StoreInst>(access) || getLoadStoreAddressSpace(&access) != global_space) return {};
  std::optional<int64_t> pitch;
  any_term(getLoadStorePointerOperand(&access), 1, [&](Value* term, int64_t factor) {
    auto is_linear = [&](Value* value) { return shapes.of(value).kind == Shape::linear; };
    Value *a = nullptr, *b = nullptr;
    if (match(term, m_Mul(m_Value(a), m_Value(b)))) {
      if ((is_linear(a) && shapes.is_uniform(b)) || (is_linear(b) && shapes.is_uniform(a))) pitch = 0;
    } else if (is_linear(term) && (factor > cache_line || factor < -cache_line)) {
      pitch = factor;
    }
    return pitch.has_value();
  });
  return pitch;
}

bool is_far(const Shapes& shapes, Instruction& access) { return far_pitch(shapes, access).has_value(); }

/// Whether each round of the loop moves the access on by its own size.
bool walks(const Loop& loop, Instruction& access) {
  const int64_t size = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  return !getLoadStoreType(&access)->isVectorTy() &&
         any_term(getLoadStorePointerOperand(&access), 1, [&](Value* term, int64_t factor) {
           auto* counter = dyn_cast<PHINode>(term);
           return counter && counter->getParent() == loop.getHeader() && factor == size &&
                  match(counter->getIncomingValueForBlock(loop.getLoopLatch()), m_Add(m_Specific(counter), m_One()));
         });
}

}  // namespace

std::optional<unsigned> most_rows_at_once(Function& region) {
  constexpr uint64_t way_size = 4096, ways = 8;
  const Shapes shapes = shapes_along_x(region);
  uint64_t sets = way_size / cache_line;
  SmallVector<Instruction*> accesses;
  for (Instruction& access : instructions(region)) {
    const auto pitch = far_pitch(shapes, access);
    if (!pitch) continue;
    sets = std::min(sets, way_size / MinAlign(*pitch, way_size));
    accesses.push_back(&access);
  }
  if (accesses.empty()) return {};
  // A walk is unrolled, so it takes much of a line at each visit. One alone can afford to lose its lines in between.
  const Loop* loop = shapes.structure().loops().getLoopFor(accesses[0]->getParent());
  const bool is_one_walk = accesses.size() == 1 && loop && walks(*loop, *accesses[0]);
  return std::max<uint64_t>(sets * ways / 2, is_one_walk ? 2 * ways : ways);
}

void mark_transposing_accesses(Function& region) {
  const Shapes shapes = shapes_along_x(region);
  for (Instruction& access : instructions(region)) {
    if (is_far(shapes, access) && !shapes.structure().loops().getLoopFor(access.getParent()))
      access.setMetadata(transposing_mark, MDNode::get(region.getContext(), {}));
  }
}

bool is_marked_as_transposing(const Instruction& access) { return access.hasMetadata(transposing_mark); }

unsigned unroll_row_walks(Function& region) {
  SmallVector<BasicBlock*> bodies;
  {
    const Shapes shapes = shapes_along_x(region);
    for (const Loop* loop : shapes.structure().loops().getLoopsInPreorder()) {
      BasicBlock& body = *loop->getHeader();
      if (loop->getNumBlocks() > 1 || body.size() > largest_unrolled_body || shapes.is_divergent(body)) continue;
      if (any_of(body, [&](Instruction& access) { return is_far(shapes, access) && walks(*loop, access); }))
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
