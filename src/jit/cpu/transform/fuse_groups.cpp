#include "jit/cpu/transform/fuse_groups.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>

#include "jit/cpu/analysis/group_trace.h"
#include "jit/cpu/transform/three_vectors.h"
#include "jit/cpu/transform/vector_types.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// A work-item may compute again what its neighbours do, so it is given up if it grows past these.
constexpr size_t most_terms = 2500;

bool has_place(TermRef term) { return term->kind == Term::number || term->kind == Term::pointer; }

/// What the first busy work-item does, and how each of its numbers and addresses moves for the others.
class Template {
 public:
  struct Slope {
    int64_t across = 0, down = 0;
  };

  /// False if the work-items are not all alike.
  bool fit(const GroupTrace& trace, unsigned group_width) {
    SmallVector<unsigned> busy;
    for (const auto& [number, own] : enumerate(trace.stores)) {
      if (!own.empty()) busy.push_back(number);
    }
    if (busy.empty() || busy.back() % group_width < busy.front() % group_width) return false;
    width = busy.back() % group_width - busy.front() % group_width + 1;
    height = busy.back() / group_width - busy.front() / group_width + 1;
    if (busy.size() != width * height) return false;
    stores = trace.stores[busy.front()];
    for (unsigned y = 0; y < height; ++y) {
      for (unsigned x = 0; x < width; ++x) {
        if (!fit_item(trace.stores[busy.front() + y * group_width + x], x, y)) return false;
      }
    }
    for (auto& [term, slope] : slopes) {
      if (width == 1) slope.across = term->affine.steps[0];
      if (!agree(term, term->affine.steps[0], static_cast<uint64_t>(slope.across) * width)) return false;
    }
    return true;
  }

  size_t size() const { return counterparts_.size(); }

  unsigned width = 0, height = 0;
  std::vector<TracedStore> stores;
  MapVector<TermRef, Slope> slopes;

 private:
  static bool agree(TermRef term, uint64_t a, uint64_t b) {
    return SignExtend64(a - b, term->kind == Term::pointer ? 64 : term->type->getIntegerBitWidth()) == 0;
  }

  bool fit_item(ArrayRef<TracedStore> own, unsigned x, unsigned y) {
    if (own.size() != stores.size()) return false;
    counterparts_.clear();
    SmallVector<std::pair<TermRef, TermRef>> pending;
    for (const auto& [first, other] : zip(stores, own))
      pending.append({{first.address, other.address}, {first.value, other.value}});
    while (!pending.empty()) {
      const auto [first, other] = pending.pop_back_val();
      if (const auto [known, is_new] = counterparts_.try_emplace(first, other); !is_new) {
        if (known->second != other) return false;
        continue;
      }
      if (first->kind == Term::unknown || first->kind != other->kind || first->type != other->type ||
          first->source != other->source || isa_and_nonnull<AllocaInst>(first->source) || size() > most_terms)
        return false;
      if (has_place(first) ? !fit_place(first, other, x, y) : first->affine != other->affine) return false;
      for (const auto& [a, b] : zip(first->operands, other->operands)) pending.emplace_back(a, b);
    }
    return true;
  }

  bool fit_place(TermRef first, TermRef other, unsigned x, unsigned y) {
    Slope& slope = slopes[first];
    const int64_t distance = other->affine.plus(first->affine, -1).constant;
    if (x + y == 1) (x == 1 ? slope.across : slope.down) = distance;
    return first->affine.steps == other->affine.steps &&
           agree(first, distance, static_cast<uint64_t>(slope.across) * x + static_cast<uint64_t>(slope.down) * y);
  }

  DenseMap<TermRef, TermRef> counterparts_;
};

Function& add_function(Function& item, Type* result, const char* suffix, Role role, const Template& form) {
  Function& function = *Function::Create(FunctionType::get(result, item.getFunctionType()->params(), false),
                                         GlobalValue::ExternalLinkage, item.getName() + suffix, item.getParent());
  for (auto [from, to] : zip(item.args(), function.args())) {
    to.setName(from.getName());
    function.addParamAttrs(to.getArgNo(),
                           AttrBuilder(item.getContext(), item.getAttributes().getParamAttrs(to.getArgNo())));
  }
  function.setDoesNotThrow();
  set_role(function, role);
  set_note(function, Note::kernel, note(item, Note::kernel));
  set_note(function, Note::fused, {form.width, form.height});
  BasicBlock::Create(item.getContext(), "", &function);
  return function;
}

class PacketWriter {
 public:
  PacketWriter(Function& packet, const Template& form) : packet_(packet), form_(form), builder_(&packet.front()) {}

  void write() {
    for (const TracedStore& store : form_.stores) {
      Value* value = value_of(store.value);
      builder_.CreateAlignedStore(value, value_of(store.address), Align(1));
    }
    builder_.CreateRetVoid();
  }

 private:
  Value* own(Value* source) const {
    return isa<Argument>(source) ? packet_.getArg(cast<Argument>(source)->getArgNo()) : source;
  }

  /// All but the constant, which is what neighbouring places share.
  Value* moving_part(TermRef term, Type* type) {
    const Template::Slope slope = form_.slopes.lookup(term);
    const std::pair<Argument*, int64_t> parts[] = {{param(packet_, Param::group_id, 2), term->affine.steps[2]},
                                                   {param(packet_, Param::group_id, 1), term->affine.steps[1]},
                                                   {param(packet_, Param::local_id, 1), slope.down},
                                                   {param(packet_, Param::global_id), slope.across}};
    Value* sum = nullptr;
    for (const auto& [id, factor] : parts) {
      if (factor == 0) continue;
      Value* part = builder_.CreateMul(builder_.CreateZExtOrTrunc(id, type), ConstantInt::getSigned(type, factor));
      sum = sum ? builder_.CreateAdd(sum, part) : part;
    }
    return sum ? sum : Constant::getNullValue(type);
  }

  Value* slice(TermRef term) {
    Value* whole = value_of(term->operands[0]);
    Type* element = term->type->getScalarType();
    const unsigned bits = element->getScalarSizeInBits(), first = term->affine.constant * 8 / bits;
    whole =
        builder_.CreateBitCast(whole, FixedVectorType::get(element, whole->getType()->getPrimitiveSizeInBits() / bits));
    if (!term->type->isVectorTy()) return builder_.CreateExtractElement(whole, first);
    return builder_.CreateShuffleVector(whole, to_vector(seq<int>(first, first + element_count(term->type))));
  }

  Value* write_anew(TermRef term) {
    switch (term->kind) {
      case Term::number:
        return builder_.CreateAdd(moving_part(term, term->type),
                                  ConstantInt::getSigned(term->type, term->affine.constant));
      case Term::pointer:
        return builder_.CreatePtrAdd(builder_.CreatePtrAdd(own(term->source), moving_part(term, builder_.getInt64Ty())),
                                     builder_.getInt64(term->affine.constant));
      case Term::slice: return slice(term);
      case Term::load: {
        LoadInst* load = builder_.CreateAlignedLoad(term->type, value_of(term->operands[0]), Align(1));
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load->getContext(), {}));
        return load;
      }
      case Term::operation: {
        Instruction* copy = cast<Instruction>(term->source)->clone();
        copy->dropPoisonGeneratingAnnotations();
        for (auto [use, operand] : zip(copy->operands(), term->operands)) use.set(value_of(operand));
        return builder_.Insert(copy);
      }
      default: return own(term->source);
    }
  }

  Value* value_of(TermRef term) {
    if (Value* known = values_.lookup(term)) return known;
    Value* value = write_anew(term);
    return values_[term] = value;
  }

  Function& packet_;
  const Template& form_;
  IRBuilder<> builder_;
  DenseMap<TermRef, Value*> values_;
};

void write_test(Function& test, const Bounds& bounds) {
  IRBuilder<> builder(&test.front());
  SmallVector<Value*> conditions = {builder.CreateIsNotNull(param(test, Param::buffers_are_apart))};
  for (unsigned d = 0; d < 3; ++d) conditions.push_back(builder.CreateIsNull(param(test, Param::global_offset, d)));
  for (const auto& [steps, range] : bounds) {
    Value* sum = builder.getInt64(0);
    for (unsigned d = 0; d < 3; ++d) {
      Value* id = builder.CreateZExt(param(test, Param::group_id, d), sum->getType());
      sum = builder.CreateAdd(builder.CreateMul(id, builder.getInt64(steps[d])), sum);
    }
    conditions.push_back(builder.CreateICmpSGE(sum, builder.getInt64(range.first)));
    conditions.push_back(builder.CreateICmpSLE(sum, builder.getInt64(range.second)));
  }
  builder.CreateRet(builder.CreateZExt(builder.CreateAnd(conditions), builder.getInt32Ty()));
}

}  // namespace

unsigned fuse_groups(Function& item, Job& job) {
  const KernelInfo& kernel = job.kernel_of(item);
  const auto [width, height, depth] = kernel.required_group_size;
  if (depth != 1 || !kernel.needs_uniform_groups || !note(item, Note::has_barriers) || note(item, Note::scalar) ||
      note(item, Note::has_sub_groups) || note(item, Note::turned))
    return 0;
  // The second group is the first that is likely to be inside. A launch may have only one row of them.
  for (const GroupSteps& sample : {GroupSteps{1, 1, 0}, GroupSteps{1, 0, 0}}) {
    Terms terms(sample);
    const std::optional<GroupTrace> trace = trace_group(item, width, height, terms);
    if (!trace) return 0;
    if (all_of(trace->stores, [](const auto& own) { return own.empty(); })) continue;
    Template form;
    if (!form.fit(*trace, width)) return 0;
    if ((form.size() - form.slopes.size()) * form.width * form.height > trace->steps) return 0;

    Function& packet = add_function(item, Type::getVoidTy(item.getContext()), ".fused", Role::fast, form);
    PacketWriter(packet, form).write();
    set_note(packet, Note::widest, UINT_MAX);
    run_passes(packet, {Stock::early_cse, Stock::instcombine});
    join_three_vectors(packet);
    choose_vector_types(packet);
    write_test(add_function(item, Type::getInt32Ty(item.getContext()), ".inside", Role::busy, form), terms.bounds());
    return 1;
  }
  return 0;
}

}  // namespace cruller::jit
