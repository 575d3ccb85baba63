#include "jit/cpu/far_accesses.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "jit/cpu/vectorise/shapes.h"
#include "jit/passes/address_spaces.h"
#include "jit/passes/item_function.h"
#include "jit/passes/optimise.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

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

bool is_far(const Shapes& shapes, Instruction& access) {
  if (!isa<LoadInst, StoreInst>(access) || getLoadStoreAddressSpace(&access) != global_space) return false;
  return any_term(getLoadStorePointerOperand(&access), 1, [&](Value* term, int64_t factor) {
    auto is_linear = [&](Value* value) { return shapes.of(value).kind == Shape::linear; };
    Value *a = nullptr, *b = nullptr;
    if (match(term, m_Mul(m_Value(a), m_Value(b))))
      return (is_linear(a) && shapes.is_uniform(b)) || (is_linear(b) && shapes.is_uniform(a));
    return is_linear(term) && (factor > cache_line || factor < -cache_line);
  });
}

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

bool has_far_accesses(Function& region) {
  const Shapes shapes = shapes_along_x(region);
  return any_of(instructions(region), [&](Instruction& instruction) { return is_far(shapes, instruction); });
}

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
    DominatorTree dominators(region);
    LoopInfo loops(dominators);
    AssumptionCache assumptions(region);
    const TargetLibraryInfoImpl any_library;
    TargetLibraryInfo library(any_library);
    ScalarEvolution evolution(region, library, assumptions, dominators, loops);
    const TargetTransformInfo costs(region.getDataLayout());
    OptimizationRemarkEmitter unheard(&region);
    UnrollLoopOptions options{};
    options.Count = walk_unrolling;
    options.Runtime = options.AllowExpensiveTripCount = true;
    for (BasicBlock* body : bodies) {
      unrolled += UnrollLoop(loops.getLoopFor(body), options, &loops, &evolution, &dominators, &assumptions, &costs,
                             &unheard, true) != LoopUnrollResult::Unmodified;
    }
  }
  run_passes(region, {Stock::simplify_cfg, Stock::instcombine});
  return unrolled;
}

}  // namespace cruller::jit
