#include "jit/cpu/transform/three_vectors.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/analysis/neighbours.h"
#include "jit/cpu/analysis/likely_offsets.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// The vector that three neighbouring loads are put in, in order, or that three stores take apart. Or null.
Value* vector_behind(ArrayRef<Member> three) {
  Value* vector = nullptr;
  for (unsigned i = 0; i < 3; ++i) {
    Instruction* access = three[i].access;
    if (three[i].offset != three[0].offset + static_cast<int32_t>(i) * three[0].size) return nullptr;
    if (isa<StoreInst>(access)) {
      Value* source = nullptr;
      if (!match(access->getOperand(0), m_ExtractElt(m_Value(source), m_SpecificInt(i))) || (i > 0 && source != vector))
        return nullptr;
      vector = source;
    } else {
      User* user = access->hasOneUse() ? access->user_back() : nullptr;
      if (!user || !match(user, m_InsertElt(m_Value(), m_Specific(access), m_SpecificInt(i))) ||
          (i > 0 && user->getOperand(0) != vector))
        return nullptr;
      vector = user;
    }
  }
  return vector;
}

using Three = std::pair<SmallVector<Member, 3>, Value*>;

bool is_only_stored(Value* vector) {
  return all_of(vector->users(), [](User* user) {
    return isa<StoreInst>(user) || (isa<ShuffleVectorInst>(user) && is_only_stored(user));
  });
}

/// Pixels that must be shuffled in any case are cheaper by channel. A tile that is only a copy may yet be dropped, with
/// its barrier, and then what matters is how it was read.
bool are_better_whole(ArrayRef<Three> pixels, Function& item) {
  constexpr unsigned lanes = 8;
  Shapes::Seeds seeds;
  for (Param id : {Param::global_id, Param::local_id}) seeds[param(item, id)] = Shape::strided(lanes, 1);
  const Shapes shapes(item, lanes, seeds);
  return all_of(pixels, [&](const Three& pixel) {
    const auto& [run, vector] = pixel;
    if (note(item, Note::has_barriers) && isa<LoadInst>(run[0].access)) return is_only_stored(vector);
    return likely_offsets(shapes, lanes, getLoadStorePointerOperand(run[0].access)) ==
           Shape::strided(lanes, 3 * run[0].size).offsets;
  });
}

bool join_accesses(Function& item) {
  AddressSplitter addresses(item.getDataLayout(), [](Value*) { return true; });
  const auto may_join = [](Instruction& first, Instruction& later) {
    return getLoadStoreType(&first) == getLoadStoreType(&later) && !getLoadStoreType(&first)->isVectorTy();
  };
  std::vector<Three> found;
  for (BasicBlock& block : item) {
    for (const Neighbours& group : find_neighbours(block, addresses, false, may_join)) {
      for (ArrayRef<Member> rest = group.members; rest.size() >= 3; rest = rest.drop_front()) {
        Value* vector = vector_behind(rest);
        if (vector && element_count(vector->getType()) == 3) found.emplace_back(rest.take_front(3), vector);
      }
    }
  }
  if (found.empty() || !are_better_whole(found, item)) return false;
  AccessJoiner joiner;
  for (const auto& [run, vector] : found) {
    const int32_t lowest = run[0].offset;
    joiner.join(
        run, vector->getType(), getLoadStoreAlignment(run[0].access), [&](IRBuilder<>& builder, const Member& here) {
          return builder.CreatePtrAdd(getLoadStorePointerOperand(here.access), builder.getInt64(lowest - here.offset));
        });
  }
  joiner.finish();
  return true;
}

bool keeps_first_three(Value* value, unsigned from, unsigned to) {
  auto* shuffle = dyn_cast<ShuffleVectorInst>(value);
  return shuffle && element_count(shuffle->getOperand(0)->getType()) == from &&
         element_count(shuffle->getType()) == to && shuffle->getShuffleMask().take_front(3) == ArrayRef({0, 1, 2});
}

/// Computes again, in threes, what was widened to four, worked on and cut back.
class FourthDropper {
 public:
  /// Null if it comes from anything else.
  Value* narrowed(Value* four, unsigned depth = 0) {
    if (keeps_first_three(four, 3, 4)) return cast<User>(four)->getOperand(0);
    if (!four->getType()->isVectorTy()) return four;
    if (element_count(four->getType()) != 4) return nullptr;
    if (auto* constant = dyn_cast<Constant>(four)) return ConstantExpr::getShuffleVector(constant, constant, {0, 1, 2});
    auto* step = dyn_cast<Instruction>(four);
    if (!step || depth > 200) return nullptr;
    if (const auto [known, is_new] = threes_.try_emplace(step); !is_new) return known->second;
    Value* three = narrow_anew(*step, depth + 1);
    return threes_[step] = three;
  }

 private:
  Value* narrow_anew(Instruction& step, unsigned depth) {
    IRBuilder<> builder(&step);
    if (Value* scalar = getSplatValue(&step)) return builder.CreateVectorSplat(3, scalar);
    auto* extreme = dyn_cast<MinMaxIntrinsic>(&step);
    const bool is_by_element = isa<BinaryOperator, CmpInst, SelectInst, CastInst>(step) && !isa<BitCastInst>(step);
    if (!extreme && !is_by_element) return nullptr;
    SmallVector<Value*> operands;
    for (Value* operand : extreme ? extreme->args() : step.operands()) operands.push_back(narrowed(operand, depth));
    if (is_contained(operands, nullptr)) return nullptr;
    if (extreme) return builder.CreateBinaryIntrinsic(extreme->getIntrinsicID(), operands[0], operands[1]);
    Instruction* copy = step.clone();
    copy->mutateType(FixedVectorType::get(step.getType()->getScalarType(), 3));
    for (auto [use, operand] : zip(copy->operands(), operands)) use.set(operand);
    return builder.Insert(copy);
  }

  DenseMap<Value*, Value*> threes_;
};

bool drop_fourths(Function& item) {
  SmallVector<Instruction*> ends;
  for (Instruction& step : instructions(item)) {
    if (keeps_first_three(&step, 4, 3)) ends.push_back(&step);
  }
  FourthDropper dropper;
  for (Instruction* end : ends) {
    if (Value* three = dropper.narrowed(end->getOperand(0))) end->replaceAllUsesWith(three);
  }
  return !ends.empty();
}

}  // namespace

void join_three_vectors(Function& item) {
  const auto is_three = [](Instruction& step) { return element_count(step.getType()) == 3; };
  if (note(item, Note::scalar) || none_of(instructions(item), is_three)) return;
  make_structured(item);
  const bool has_joined = join_accesses(item);
  if (drop_fourths(item) || has_joined) run_passes(item, {Stock::instcombine, Stock::early_cse});
}

}  // namespace cruller::jit
