// Blocks, phis and constants, and which file takes each instruction.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

#include "common/error.h"
#include "gen/select/selector.h"

namespace cruller::gen {
namespace {

bool has_double_operand(const llvm::Instruction& instruction) {
  return llvm::any_of(instruction.operand_values(),
                      [](const llvm::Value* value) { return value->getType()->isDoubleTy(); });
}

bool touches_doubles(const llvm::Instruction& instruction) {
  return instruction.getType()->isDoubleTy() || has_double_operand(instruction);
}

}  // namespace

Selector::Selector(const llvm::Function& function, const Uniformity& uniformity, Program& program)
    : function_(function), layout_(function.getParent()->getDataLayout()), uniformity_(uniformity), builder_(program) {}

void Selector::unsupported(const Value& value) {
  std::string text;
  llvm::raw_string_ostream(text) << value;
  throw Error("Gen code cannot be made for `", llvm::StringRef(text).trim().str(), "`");
}

unsigned Selector::part_count(llvm::Type* type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return vector->getNumElements() * part_count(vector->getElementType());
  if (type->isArrayTy()) return type->getArrayNumElements() * part_count(type->getArrayElementType());
  if (type->isIntegerTy() || type->isDoubleTy()) return (type->getScalarSizeInBits() + 31) / 32;
  if (!type->isStructTy()) return !type->isVoidTy();
  unsigned count = 0;
  for (llvm::Type* member : type->subtypes()) count += part_count(member);
  return count;
}

Operands Selector::parts(const Value* value) {
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value))
    return constant_parts(*llvm::ConstantFoldConstant(constant, layout_));
  const auto found = values_.find(value);
  if (found == values_.end()) unsupported(*value);
  return found->second;
}

Operands Selector::constant_parts(const llvm::Constant& constant) {
  const unsigned count = part_count(constant.getType());
  if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) return Operands(count, immediate(0));
  Operands result;
  if (llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(constant)) {
    const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant);
    const llvm::APInt bits =
        real ? real->getValue().bitcastToAPInt().zext(32 * count) : constant.getUniqueInteger().sext(32 * count);
    for (unsigned i = 0; i < count; ++i) result.push_back(immediate(bits.extractBitsAsZExtValue(32, 32 * i)));
  } else if (const auto* cast = llvm::dyn_cast<llvm::ConstantExpr>(&constant);
             cast && cast->getOpcode() == llvm::Instruction::IntToPtr) {
    result = {integer(cast->getOperand(0), false)};
  } else {
    for (unsigned i = 0; constant.getAggregateElement(i); ++i)
      llvm::append_range(result, constant_parts(*constant.getAggregateElement(i)));
  }
  if (result.size() != count) unsupported(constant);
  return result;
}

const Operands& Selector::phi_registers(const llvm::PHINode& phi) {
  Operands& registers = phi_registers_[&phi];
  while (registers.size() < part_count(phi.getType())) {
    registers.push_back(builder_.new_value(uniformity_.varies(&phi)));
    builder_.program().registers.back().merged = true;
  }
  return registers;
}

bool Selector::keeps_float_denormals() const {
  return builder_.generation().keeps_denormals &&
         function_.getDenormalMode(llvm::APFloat::IEEEsingle()) == llvm::DenormalMode::getIEEE();
}

/// A thread starts with the driver's mode for floats, and flushes doubles.
void Selector::set_denormal_modes() {
  constexpr uint32_t double_precision_denorm_mode = 1 << 6;
  constexpr uint32_t single_precision_denorm_mode = 1 << 7;
  const auto update = [&](Opcode opcode, uint32_t bits) {
    const Operand control = architecture(cr0, Type::ud);
    builder_.write(opcode, control, control, immediate(bits)).effect = Effect::writes;
  };
  if (builder_.generation().keeps_denormals && !keeps_float_denormals())
    update(Opcode::and_, ~single_precision_denorm_mode);
  if (llvm::none_of(llvm::instructions(function_), touches_doubles)) return;
  if (!builder_.generation().has_doubles) throw Error("it computes with doubles, which this device lacks");
  update(Opcode::or_, double_precision_denorm_mode);
}

void Selector::run(const std::vector<PlannedBlock>& plan) {
  std::vector<Block>& blocks = builder_.program().blocks;
  blocks.resize(plan.size() + 1);
  const Operand r0 = builder_.given(Register::Origin::thread_header);
  builder_.move_to(blocks.front().instructions);
  if (builder_.generation().needs_local_memory_index) {
    builder_.write(Opcode::mov, architecture(sr0, Type::uw).plus(4), r0.as(Type::uw).plus(2)).effect = Effect::writes;
  }
  set_denormal_modes();
  for (uint32_t i = 0; i < plan.size(); ++i) {
    builder_.move_to(blocks[i].instructions);
    blocks[i].lanes_wait = plan[i].next_join.has_value();
    select_block(plan[i], i);
  }
  builder_.move_to(blocks.back().instructions);
  builder_.write(Opcode::end, {}, r0).effect = Effect::writes;
}

void Selector::select_block(const PlannedBlock& planned, uint32_t index) {
  const bool has_goto = builder_.generation().has_goto;
  Instruction flow{.lanes = static_cast<uint8_t>(builder_.lanes()),
                   .effect = Effect::writes,
                   .skip = planned.next_join.value_or(index)};
  if (planned.joins) builder_.append(flow).opcode = has_goto ? Opcode::join : Opcode::endif;
  block_ = planned.source;
  doubles_.clear();
  if (block_) {
    for (const llvm::Instruction& instruction :
         llvm::make_range(block_->begin(), block_->getTerminator()->getIterator())) {
      Operands result = select(instruction);
      values_[&instruction] = std::move(result);
    }
  }
  if (const auto& branch = planned.branch) {
    flow.target = branch->target;
    flow.opcode = !branch->by_lane          ? Opcode::jmpi
                  : branch->target <= index ? Opcode::while_
                  : has_goto                ? Opcode::goto_
                                            : Opcode::if_;
    flow.no_mask = !branch->by_lane;
    if (!branch->by_lane) flow.lanes = 1;
    if (branch->condition) {
      Test test = test_of(branch->condition);
      test.inverted ^= branch->taken_if == (flow.opcode == Opcode::if_);  // `if` names the lanes that stay.
      builder_.predicate(flow, test, branch->by_lane);
    }
  }
  if (block_) copy_to_phis(*block_);
  if (planned.branch) builder_.append(flow);
}

/// No edge is split for these copies. A lane that goes another way writes the same registers again before it arrives.
void Selector::copy_to_phis(const llvm::BasicBlock& from) {
  for (const llvm::BasicBlock* next : llvm::successors(&from)) {
    for (const llvm::PHINode& phi : next->phis()) {
      const Value* incoming = phi.getIncomingValueForBlock(&from);
      const Operands registers = phi_registers(phi);
      const Operands values = registers.size() == 1 ? Operands{slot(incoming)} : parts(incoming);
      for (size_t i = 0; i < registers.size(); ++i) {
        if (llvm::isa<llvm::UndefValue>(incoming)) {
          builder_.write(Opcode::undefined, registers[i]);
        } else {
          builder_.copy(registers[i], values[i]);
        }
        builder_.last().defines = true;
      }
    }
  }
}

Operands Selector::select(const llvm::Instruction& instruction) {
  using I = llvm::Instruction;
  switch (instruction.getOpcode()) {
    case I::PHI: {
      Operands result = phi_registers(llvm::cast<llvm::PHINode>(instruction));
      for (Operand& part : result) part = builder_.compute(Opcode::mov, Type::ud, part);
      return result;
    }
    case I::Freeze:
    case I::AddrSpaceCast: return parts(instruction.getOperand(0));
    case I::ExtractElement:
    case I::InsertElement:
    case I::ExtractValue:
    case I::InsertValue: return select_aggregate(instruction);
    case I::BitCast: return select_bitcast(instruction);
    case I::Load: return select_load(llvm::cast<llvm::LoadInst>(instruction));
    case I::Store: select_store(llvm::cast<llvm::StoreInst>(instruction)); return {};
    case I::Fence: fence(builder_); return {};
    case I::AtomicRMW:
    case I::AtomicCmpXchg: return select_atomic(instruction);
    case I::Select: return select_choice(llvm::cast<llvm::SelectInst>(instruction));
  }
  if (const PrimitiveFacts* facts = primitive_called(instruction))
    return select_primitive(llvm::cast<llvm::CallInst>(instruction), facts->primitive);
  if (instruction.getType()->isVectorTy()) unsupported(instruction);
  if (llvm::isa<llvm::CmpInst>(instruction)) return {builder_.mask(test_of(&instruction))};
  if (touches_doubles(instruction)) return select_double(instruction);
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    const auto result = select_float_intrinsic(*call);
    return result ? Operands{*result} : select_integer_intrinsic(*call);
  }
  if (instruction.getType()->isFloatingPointTy() || llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction))
    return select_float(instruction);
  if (llvm::isa<llvm::CastInst>(instruction)) return select_integer_cast(instruction);
  if (const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(&instruction)) return select_integer(*operation);
  unsupported(instruction);
}

}  // namespace cruller::gen
