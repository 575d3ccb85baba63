#include "jit/cpu/analysis/shapes.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "common/error.h"
#include "jit/analysis/linear_sums.h"
#include "jit/cpu/primitives/collectives.h"
#include "jit/cpu/primitives/names.h"
#include "jit/ir/calls.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

constexpr const char* stride_metadata = "cruller.stride";

Shape meet(const Shape& a, const Shape& b) {
  if (a.kind == Shape::unknown) return b;
  if (b.kind == Shape::unknown) return a;
  if (a.kind != b.kind || a.offsets != b.offsets) return {Shape::varying};
  return {a.kind, std::min(a.linear_bits, b.linear_bits), a.offsets};
}

/// The shape of a value of `type`, of which no more than `bits` low bits follow `shape`.
Shape in_low_bits(Shape shape, unsigned bits, Type* type) {
  if (bits >= (type->isPointerTy() ? 64 : type->getIntegerBitWidth())) bits = Shape::all_bits;
  shape.linear_bits = bits;
  return bits < 32 ? Shape{Shape::varying} : shape;
}

/// Whether it is a lane's number, or an id that `spread_ids` made. Those stay below 2^31 in every lane.
bool cannot_wrap(Value* value) {
  Value *first = nullptr, *lane = value;
  if (match(value, m_NUWAdd(m_Value(first), m_Value(lane))) &&
      !(isa<Argument>(first) && cast<Argument>(first)->hasAttribute(Attribute::Range)))
    return false;
  return is_call_to(*lane, lane_name) &&
         all_of(offsets_given_by(*cast<Instruction>(lane)), [](int64_t offset) { return offset >= 0 && offset < 64; });
}

}  // namespace

Shape Shape::strided(unsigned lanes, int64_t stride) {
  Shape shape{linear};
  for (uint64_t lane = 0; lane < lanes; ++lane) shape.offsets.push_back(lane * stride);
  return shape;
}

Shapes::Shapes(Function& function, unsigned lanes, Seeds seeds)
    : lanes_(lanes), structure_(function), shapes_(std::move(seeds)) {
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock* block : structure_.order()) {
      for (Instruction& instruction : *block) {
        if (of(&instruction).kind == Shape::varying) continue;
        Shape shape = meet(of(&instruction), infer(instruction));
        if (shape == of(&instruction)) continue;
        shapes_[&instruction] = std::move(shape);
        changed = true;
      }
      const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      if (branch && branch->isConditional() && !is_uniform(branch->getCondition()) && divergent_.insert(block).second) {
        structure_.mark_divergent(*block);
      }
    }
    // Without a loop, everything that a value depends on came before it.
    changed &= !structure_.loops().empty();
  }
}

const Shape& Shapes::of(const Value* value) const {
  static const Shape unknown, uniform{Shape::uniform};
  const auto found = shapes_.find(value);
  return found != shapes_.end() ? found->second : isa<Instruction>(value) ? unknown : uniform;
}

Shape Shapes::infer(Instruction& instruction) const {
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    if (structure_[phi->getParent()].blends) return {Shape::varying};
    Shape shape;
    for (Value* incoming : phi->incoming_values()) {
      if (!isa<UndefValue>(incoming)) shape = meet(shape, of(incoming));
    }
    return shape.kind == Shape::unknown ? Shape{Shape::uniform} : shape;
  }
  if (is_call_to(instruction, lane_name)) return {Shape::linear, Shape::all_bits, offsets_given_by(instruction)};
  if (const MDNode* note = instruction.getMetadata(stride_metadata)) {
    auto number = [&](unsigned i) { return mdconst::extract<ConstantInt>(note->getOperand(i))->getSExtValue(); };
    return in_low_bits(Shape::strided(lanes_, number(0)), number(1), instruction.getType());
  }
  // Each work-item must make these for itself, even with the same operands.
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) || is_call_to(instruction, accumulate_name) ||
      is_call_to(instruction, scan_name) || is_call_to(instruction, shuffle_name) ||
      is_call_to(instruction, ballot_name)) {
    return {Shape::varying};
  }
  // Another work-item may have changed the memory in between.
  if (auto* load = dyn_cast<LoadInst>(&instruction); load && !load->isSimple()) return {Shape::varying};
  if (is_call_to(instruction, byte_differences_name)) return {Shape::varying};  // It has no scalar form.
  if (all_of(instruction.operands(), [&](Value* operand) { return is_uniform(operand); })) return {Shape::uniform};
  if (!instruction.getType()->isIntOrPtrTy() || instruction.getType()->isIntegerTy(1)) return {Shape::varying};
  const Shape shape = infer_linear(instruction);
  const bool may_wrap = !shape.is_exact() && instruction.getType()->isPointerTy() && may_reach_far(&instruction);
  return may_wrap ? Shape{Shape::varying} : shape;
}

Shape Shapes::infer_linear(Instruction& instruction) const {
  Type* type = instruction.getType();
  if (auto* choice = dyn_cast<SelectInst>(&instruction)) {
    return is_uniform(choice->getCondition()) ? meet(of(choice->getTrueValue()), of(choice->getFalseValue()))
                                              : Shape{Shape::varying};
  }
  if (const auto step = linear_sum(instruction)) {
    Shape sum = Shape::strided(lanes_, 0);
    unsigned bits = Shape::all_bits;
    for (const auto& [value, factor] : step->terms) {
      if (is_uniform(value)) continue;
      const Shape& term = of(value);
      if (term.kind != Shape::linear) return {Shape::varying};
      // A GEP widens its indices.
      const unsigned width = value->getType()->isPointerTy() ? 64 : value->getType()->getIntegerBitWidth();
      if (width < 32 && type->isPointerTy()) return {Shape::varying};
      bits = std::min(bits, std::min(term.linear_bits, width) + countr_zero<uint64_t>(factor));
      add_scaled(sum.offsets, term.offsets, factor, type);
    }
    return in_low_bits(sum, bits, type);
  }

  Value* operand = instruction.getOperand(0);
  Shape shape = of(operand);
  if (shape.kind != Shape::linear || !type->isIntegerTy(64)) return {Shape::varying};
  if (isa<SExtInst, ZExtInst>(instruction) && operand->getType()->isIntegerTy(32))
    return cannot_wrap(operand) ? shape : in_low_bits(shape, 32, type);
  // How LLVM writes the same two extensions of a 64-bit value's low half.
  if (match(&instruction, m_And(m_Value(), m_SpecificInt(UINT32_MAX)))) return in_low_bits(shape, 32, type);
  const APInt* shift = nullptr;
  if (match(&instruction, m_AShr(m_Value(), m_APInt(shift))) && shift->ule(32)) {
    const int64_t divisor = int64_t{1} << shift->getZExtValue();
    if (any_of(shape.offsets, [&](int64_t offset) { return offset % divisor != 0; })) return {Shape::varying};
    for (int64_t& offset : shape.offsets) offset /= divisor;
    return in_low_bits(shape, shape.linear_bits - shift->getZExtValue(), type);
  }
  return {Shape::varying};
}

void add_scaled(Offsets& sum, const Offsets& term, int64_t factor, Type* type) {
  const unsigned bits = type->isPointerTy() ? 64 : type->getIntegerBitWidth();
  for (auto [total, offset] : zip(sum, term))
    total = SignExtend64(total + static_cast<uint64_t>(offset) * factor, bits);
}

bool all_zero(const Offsets& offsets) {
  return all_of(offsets, [](int64_t offset) { return offset == 0; });
}

Constant* offsets_constant(Type* type, ArrayRef<int64_t> offsets) {
  SmallVector<Constant*, 32> elements;
  for (int64_t offset : offsets) elements.push_back(ConstantInt::getSigned(type, offset));
  return ConstantVector::get(elements);
}

std::string overload_name(std::string_view name, Type* type) {
  return concat("_Z", name.size(), name, type->isFPOrFPVectorTy() ? "f" : "i",
                type->getPrimitiveSizeInBits().getFixedValue(), "_", type->getScalarSizeInBits());
}

Value* lane_offset(IRBuilder<>& builder, Type* type, const Offsets& offsets) {
  if (all_zero(offsets)) return Constant::getNullValue(type);
  Constant* vector = offsets_constant(type, offsets);
  FunctionCallee lane = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      overload_name(lane_name, vector->getType()), type, vector->getType());
  auto* function = cast<Function>(lane.getCallee());
  function->setDoesNotAccessMemory();
  for (auto attribute : {Attribute::NoUnwind, Attribute::WillReturn, Attribute::Speculatable})
    function->addFnAttr(attribute);
  CallInst* call = builder.CreateCall(lane, vector);
  const auto [lowest, highest] = std::ranges::minmax(offsets);
  const unsigned bits = type->getIntegerBitWidth();
  const ConstantRange range = ConstantRange::getNonEmpty(APInt(bits, lowest, true), APInt(bits, highest, true) + 1);
  if (!range.isFullSet()) call->addRangeRetAttr(range);
  return call;
}

Offsets offsets_given_by(const Instruction& lane_call) {
  auto* vector = cast<Constant>(lane_call.getOperand(0));
  Offsets offsets(cast<FixedVectorType>(vector->getType())->getNumElements());
  for (auto [lane, offset] : enumerate(offsets))
    offset = cast<ConstantInt>(vector->getAggregateElement(lane))->getSExtValue();
  return offsets;
}

void record_stride(LoadInst& load, const Shape& shape) {
  if (shape.kind != Shape::linear) return;
  auto number = [&](int64_t value) {
    return ConstantAsMetadata::get(ConstantInt::getSigned(Type::getInt64Ty(load.getContext()), value));
  };
  load.setMetadata(stride_metadata,
                   MDNode::get(load.getContext(), {number(shape.offsets[1]), number(shape.linear_bits)}));
}

}  // namespace cruller::jit
