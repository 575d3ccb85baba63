#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "common/error.h"
#include "jit/gen/lowering.h"
#include "jit/ir/address_spaces.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// For the work-group collectives: 64 bits for each thread of the largest group.
constexpr uint32_t group_scratch_size = 8 * gen::max_group_size / 8;

/// If so, nothing may lie at local address 0.
bool may_test_local_pointer_for_null(const Instruction& instruction) {
  const auto is_local = [](const Value* value) {
    return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == local_space;
  };
  if (isa<ICmpInst, AddrSpaceCastInst, PtrToIntInst>(instruction) && is_local(instruction.getOperand(0))) return true;
  return any_of(instruction.operand_values(), [&](const Value* value) {
    return isa<ConstantExpr>(value) && !is_local(value) && is_local(value->stripInBoundsOffsets());
  });
}

class VariablePlacer {
 public:
  explicit VariablePlacer(Function& kernel) : kernel_(kernel), layout_(kernel.getDataLayout()) {}

  void run(KernelInfo& info) {
    std::vector<Instruction*> original;
    for (Instruction& instruction : instructions(kernel_)) original.push_back(&instruction);
    entry_ = IRBuilder<>(&kernel_.getEntryBlock().front()).CreateAlloca(Type::getInt8Ty(kernel_.getContext()));
    if (any_of(instructions(kernel_), may_test_local_pointer_for_null)) local_size_ = 4;
    std::vector<std::pair<Instruction*, uint32_t>> private_variables;
    uint64_t private_size = 0;
    Align private_alignment(4);
    for (Instruction* instruction : original) {
      for (Use& operand : instruction->operands()) {
        if (auto* constant = dyn_cast<Constant>(operand)) operand.set(resolved(constant));
      }
      if (auto* variable = dyn_cast<AllocaInst>(instruction)) {
        const auto size = variable->getAllocationSize(layout_);
        if (!size) throw Error("it has an array whose size is not a constant");
        private_variables.emplace_back(variable, reserve_bytes(private_size, *size, variable->getAlign()));
        private_alignment = std::max(private_alignment, variable->getAlign());
      } else if (const auto* facts = gen::primitive_called(*instruction);
                 facts && facts->primitive == gen::Primitive::group_scratch) {
        if (!group_scratch_) group_scratch_ = reserve_bytes(local_size_, group_scratch_size, Align(16));
        replace_instruction(*instruction, ConstantInt::get(instruction->getType(), *group_scratch_));
      }
    }
    info.local_memory_size = local_size_;
    info.private_memory_size = alignTo(private_size, private_alignment);
    IRBuilder<> builder(entry_);
    for (const auto& [variable, offset] : private_variables) {
      Value* base = call_primitive(builder, gen::Primitive::private_base, {builder.getInt32(info.private_memory_size)});
      replace_instruction(
          *variable, builder.CreateIntToPtr(builder.CreateAdd(base, builder.getInt32(offset)), variable->getType()));
    }
    entry_->eraseFromParent();
  }

 private:
  /// The constant itself, or instructions at the entry that compute it.
  Value* resolved(Constant* constant) {
    if (!isa<GlobalVariable, ConstantExpr, ConstantAggregate>(constant)) return constant;
    if (Value* known = resolved_.lookup(constant)) return known;
    Value* value = compute(constant);
    return resolved_[constant] = value;
  }

  Value* compute(Constant* constant) {
    IRBuilder<> builder(entry_);
    if (auto* variable = dyn_cast<GlobalVariable>(constant)) {
      Value* address = nullptr;
      if (variable->getAddressSpace() == local_space) {
        address = builder.getInt32(reserve_bytes(local_size_, layout_.getTypeAllocSize(variable->getValueType()),
                                                 layout_.getPreferredAlign(variable)));
      } else {
        Value* data =
            call_primitive(builder, gen::Primitive::input, {builder.getInt32(offsetof(gen::Launch, data_address) / 4)});
        address = builder.CreateAdd(data, builder.getInt32(data_offset(*variable)));
      }
      return builder.Insert(new IntToPtrInst(address, variable->getType()));
    }
    SmallVector<Value*> parts;
    for (Value* part : constant->operand_values()) parts.push_back(resolved(cast<Constant>(part)));
    if (auto* expression = dyn_cast<ConstantExpr>(constant)) {
      Instruction* instruction = builder.Insert(expression->getAsInstruction());
      for (unsigned i = 0; i < parts.size(); ++i) instruction->setOperand(i, parts[i]);
      return instruction;
    }
    if (equal(parts, constant->operand_values())) return constant;
    Value* whole = PoisonValue::get(constant->getType());
    for (unsigned i = 0; i < parts.size(); ++i) {
      whole = whole->getType()->isVectorTy() ? builder.CreateInsertElement(whole, parts[i], i)
                                             : builder.CreateInsertValue(whole, parts[i], i);
    }
    return whole;
  }

  Function& kernel_;
  const DataLayout& layout_;
  Instruction* entry_ = nullptr;  ///< Marks where the addresses are computed.
  DenseMap<Constant*, Value*> resolved_;
  uint64_t local_size_ = 0;
  std::optional<uint32_t> group_scratch_;
};

}  // namespace

void place_variables(Function& kernel, KernelInfo& info) { VariablePlacer(kernel).run(info); }

}  // namespace cruller::jit
