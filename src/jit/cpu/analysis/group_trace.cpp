#include "jit/cpu/analysis/group_trace.h"

#include <llvm/ADT/SetOperations.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "jit/ir/address_spaces.h"
#include "jit/ir/calls.h"
#include "jit/ir/item.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr uint64_t most_steps = 1'500'000, most_values = 8'000'000;
/// A kernel with more keeps its tile for the sake of the caches, as a product of matrices does.
constexpr unsigned most_barriers = 3;

/// Local or private memory: which byte of which term each address holds.
using Cells = DenseMap<std::pair<Value*, int64_t>, std::pair<TermRef, unsigned>>;

/// The argument or variable that an address is in, or null.
Value* object_of(TermRef address) {
  while (address->kind == Term::operation && isa<GetElementPtrInst>(address->source)) address = address->operands[0];
  return address->kind == Term::pointer ? address->source : nullptr;
}

class Tracer {
 public:
  Tracer(Function& item, unsigned width, unsigned height, Terms& terms)
      : item_(item), layout_(item.getDataLayout()), terms_(terms), size_{width, height, 1} {
    for (Instruction& instruction : instructions(item)) slots_.try_emplace(&instruction, slots_.size());
  }

  std::optional<GroupTrace> trace() {
    const unsigned count = size_[0] * size_[1];
    if (uint64_t{count} * slots_.size() > most_values) return {};
    trace_.stores.resize(count);
    std::vector<WorkItem> items(count);
    for (phase_ = 0; phase_ <= most_barriers; ++phase_) {
      for (auto [number, one] : enumerate(items)) {
        if (phase_ == 0)
          one = {static_cast<unsigned>(number), &item_.front().front(), std::vector<TermRef>(slots_.size()), Cells()};
        if (one.next && !run_to_barrier(one)) return {};
      }
      if (none_of(items, std::mem_fn(&WorkItem::next)))
        return set_intersection(read_, written_).empty() ? std::optional(std::move(trace_)) : std::nullopt;
    }
    return {};
  }

 private:
  struct WorkItem {
    unsigned number = 0;
    Instruction* next = nullptr;  ///< Null when it has ended.
    std::vector<TermRef> values;
    Cells private_memory;
  };

  TermRef parameter(const WorkItem& one, Argument& argument) {
    const std::array<int64_t, 3> local_id = {one.number % size_[0], one.number / size_[0], 0};
    for (unsigned d = 0; d < 3; ++d) {
      Affine group;
      group.steps[d] = 1;
      const std::pair<Param, Affine> ids[] = {{Param::group_id, group},
                                              {Param::local_id, {local_id[d]}},
                                              {Param::global_id, Affine{local_id[d]}.plus(group, size_[d])},
                                              {Param::global_offset, {}}};
      for (const auto& [which, affine] : ids) {
        if (&argument == param(item_, which, d)) return terms_.number(argument.getType(), affine);
      }
    }
    return terms_.make(
        {argument.getType()->isPointerTy() ? Term::pointer : Term::value, argument.getType(), &argument});
  }

  TermRef term_of(const WorkItem& one, Value* value) {
    if (auto* instruction = dyn_cast<Instruction>(value)) return one.values[slots_[instruction]];
    if (auto* argument = dyn_cast<Argument>(value)) return parameter(one, *argument);
    TermRef& known = constants_[value];
    if (known) return known;
    auto* number = dyn_cast<ConstantInt>(value);
    if (number && number->getBitWidth() <= 64) return known = terms_.number(value->getType(), {number->getSExtValue()});
    return known = terms_.make({isa<GlobalVariable>(value) ? Term::pointer : Term::value, value->getType(), value});
  }

  /// Null for global memory.
  Cells* cells_of(WorkItem& one, Instruction& access) {
    const unsigned space = getLoadStoreAddressSpace(&access);
    return space == local_space ? &local_memory_ : space == private_space ? &one.private_memory : nullptr;
  }

  /// The address that one byte of a term was loaded from, or null.
  TermRef origin_of(TermRef term, unsigned byte) {
    if (term->kind != Term::load || term->operands[0]->kind != Term::pointer) return nullptr;
    Term address = *term->operands[0];
    address.affine.constant += byte;
    return terms_.make(address);
  }

  TermRef read_cells(const Cells& cells, TermRef address, Type* type) {
    const auto cell = [&](unsigned byte) { return cells.lookup({address->source, address->affine.constant + byte}); };
    const auto [first, from] = cell(0);
    const TermRef unknown = terms_.make({Term::unknown, type});
    if (!first) return unknown;
    const unsigned size = layout_.getTypeStoreSize(type);
    const bool is_one_term = all_of(
        seq(size), [&, term = first, at = from](unsigned byte) { return cell(byte) == std::pair(term, at + byte); });
    if (is_one_term && first->type == type) return first;
    // Bytes that were copied from one run of global memory can be loaded from there, however they were grouped.
    if (const TermRef start = origin_of(first, from)) {
      const TermRef whole = terms_.make({Term::load, type, nullptr, {}, {start}});
      const auto follows = [&](unsigned byte) {
        const auto [term, at] = cell(byte);
        return term && origin_of(term, at) == origin_of(whole, byte);
      };
      if (all_of(seq(size), follows)) return whole;
    }
    const unsigned element = type->getScalarSizeInBits(),
                   whole_bits = first->type->getScalarSizeInBits() == 0
                                    ? 0
                                    : layout_.getTypeSizeInBits(first->type).getFixedValue();
    if (!is_one_term || element < 8 || element % 8 != 0 || whole_bits == 0 || whole_bits % element != 0 ||
        from * 8 % element != 0)
      return unknown;
    return terms_.make({Term::slice, type, nullptr, {from}, {first}});
  }

  /// Null if it cannot be followed.
  TermRef access_memory(WorkItem& one, Instruction& access) {
    const TermRef address = term_of(one, getLoadStorePointerOperand(&access));
    Value* object = object_of(address);
    Type* type = getLoadStoreType(&access);
    if (!object || access.isVolatile() || access.isAtomic() || getLoadStoreAddressSpace(&access) == generic_space)
      return nullptr;
    const TermRef stored = isa<StoreInst>(access) ? term_of(one, access.getOperand(0)) : nullptr;
    if (Cells* cells = cells_of(one, access)) {
      if (address->kind != Term::pointer || !address->affine.is_constant()) return nullptr;
      if (!stored) return read_cells(*cells, address, type);
      for (unsigned byte = 0; byte < layout_.getTypeStoreSize(type); ++byte)
        (*cells)[{object, address->affine.constant + byte}] = {stored, byte};
      return stored;
    }
    (stored ? written_ : read_).insert(object);
    if (!stored) return terms_.make({Term::load, type, nullptr, {}, {address}});
    // Work-items may write one place in turn, if a barrier lies between.
    if (storing_phase_.value_or(phase_) != phase_) return nullptr;
    storing_phase_ = phase_;
    trace_.stores[one.number].push_back({address, stored});
    return stored;
  }

  bool branch(WorkItem& one, Instruction& end) {
    BasicBlock* to = end.getSuccessor(0);
    if (end.getNumSuccessors() > 1) {
      const TermRef condition = term_of(one, end.getOperand(0));
      if (condition->kind != Term::number || !condition->affine.is_constant()) return false;
      if (auto* choice = dyn_cast<SwitchInst>(&end)) {
        auto* number = ConstantInt::getSigned(cast<IntegerType>(condition->type), condition->affine.constant);
        to = choice->findCaseValue(number)->getCaseSuccessor();
      } else {
        to = end.getSuccessor(condition->affine.constant == 0);
      }
    }
    SmallVector<TermRef> incoming;
    for (PHINode& phi : to->phis()) incoming.push_back(term_of(one, phi.getIncomingValueForBlock(end.getParent())));
    for (auto [phi, term] : zip(to->phis(), incoming)) one.values[slots_[&phi]] = term;
    one.next = to->getFirstNonPHI();
    return true;
  }

  TermRef evaluate(WorkItem& one, Instruction& step) {
    if (isa<AllocaInst>(step)) return terms_.make({Term::pointer, step.getType(), &step});
    if (isa<LoadInst, StoreInst>(step)) return access_memory(one, step);
    if (auto* hint = dyn_cast<IntrinsicInst>(&step); hint && hint->use_empty() && hint->isAssumeLikeIntrinsic())
      return terms_.make({Term::unknown, step.getType()});
    if (step.mayReadOrWriteMemory() || (isa<CallInst>(step) && !cast<CallInst>(step).getCalledFunction()))
      return nullptr;
    SmallVector<TermRef, 4> operands;
    for (Value* operand : step.operands()) operands.push_back(term_of(one, operand));
    return terms_.apply(step, operands);
  }

  bool run_to_barrier(WorkItem& one) {
    while (++trace_.steps < most_steps) {
      Instruction& step = *one.next;
      one.next = step.getNextNode();
      if (isa<ReturnInst>(step) || is_call_to(step, "barrier")) return true;
      if (isa<BranchInst, SwitchInst>(step)) {
        if (!branch(one, step)) return false;
        continue;
      }
      const TermRef result = step.isTerminator() ? nullptr : evaluate(one, step);
      if (!result) return false;
      one.values[slots_[&step]] = result;
    }
    return false;
  }

  Function& item_;
  const DataLayout& layout_;
  Terms& terms_;
  std::array<unsigned, 3> size_;
  DenseMap<Instruction*, unsigned> slots_;
  DenseMap<Value*, TermRef> constants_;
  Cells local_memory_;
  DenseSet<Value*> read_, written_;
  unsigned phase_ = 0;
  std::optional<unsigned> storing_phase_;
  GroupTrace trace_;
};

}  // namespace

std::optional<GroupTrace> trace_group(Function& item, unsigned width, unsigned height, Terms& terms) {
  return Tracer(item, width, height, terms).trace();
}

}  // namespace cruller::jit
