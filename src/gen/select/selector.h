// Instruction selection. Each file of this folder has the members for one kind of LLVM instruction.
#pragma once

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

#include "gen/ir/builder.h"
#include "gen/messages/images.h"
#include "gen/messages/memory.h"
#include "gen/select/flow_plan.h"
#include "gen/select/primitives.h"

namespace cruller::gen {

/// An LLVM value is a list of operands: one for each element, and for each 32 bits of a wider number.
///
/// A pointer is 32 bits. An `i1` is all ones or zero. Above the bits of any other narrow integer lie any bits at all.
class Selector {
 public:
  Selector(const llvm::Function& function, const Uniformity& uniformity, Program& program);
  void run(const std::vector<PlannedBlock>& plan);

 private:
  using Value = llvm::Value;

  // select.cpp
  [[noreturn]] static void unsupported(const Value& value);
  static unsigned part_count(llvm::Type* type);
  Operands parts(const Value* value);
  Operands constant_parts(const llvm::Constant& constant);
  Operand one(const Value* value) { return parts(value)[0]; }
  const Operands& phi_registers(const llvm::PHINode& phi);
  bool keeps_float_denormals() const;
  void set_denormal_modes();
  void select_block(const PlannedBlock& block, uint32_t index);
  void copy_to_phis(const llvm::BasicBlock& from);
  Operands select(const llvm::Instruction& instruction);

  // aggregates.cpp
  Operands select_aggregate(const llvm::Instruction& instruction);
  Operands select_bitcast(const llvm::Instruction& cast);
  Operand pack(const Operands& pieces, unsigned piece_size);

  // integers.cpp
  /// Extended to whole dwords.
  Operands extended(const Value* value, bool is_signed);
  Operand integer(const Value* value, bool is_signed) { return extended(value, is_signed)[0]; }
  /// The whole dword in which a value lies, where that is as good as the value.
  Operand slot(const Value* value);
  Operand factor(const Value* value);
  std::optional<Operand> byte_field(const Value* shifted, unsigned size, bool is_signed);
  Operands select_integer(const llvm::BinaryOperator& operation);
  Operands select_integer_cast(const llvm::Instruction& cast);
  Operands select_integer_intrinsic(const llvm::IntrinsicInst& call);
  Operand swap_bytes(const Operand& value, unsigned size);

  // wide_integers.cpp
  Operands select_wide(const llvm::BinaryOperator& operation);
  /// As unsigned dwords: all ones, which is -1, or zero.
  Operand below(const Operand& x, const Operand& y);
  Operands add_wide(const Operands& a, const Operands& b);
  Operands subtract_wide(const Operands& a, const Operands& b);
  Operands multiply_wide(const Operands& a, const Operands& b);
  Operands shift_wide(Opcode opcode, const Operands& value, const Operand& count);

  // conditions.cpp
  Test test_of(const Value* condition);
  Test integer_test(const llvm::ICmpInst& compare);
  Test float_test(const llvm::FCmpInst& compare);
  Operands select_choice(const llvm::SelectInst& choice);

  // floats.cpp
  Operand real(const Value* value);
  Operand with_sign_of(const Operand& value, const Operand& other);
  Operands select_float(const llvm::Instruction& instruction);
  Operand select_float_sum(const llvm::Instruction& sum);
  Operand select_division(const llvm::Instruction& division);
  Operand select_float_cast(const llvm::Instruction& cast);
  std::optional<Operand> select_float_intrinsic(const llvm::IntrinsicInst& call);

  // doubles.cpp
  /// As one operand of type `df`.
  Operand gathered(const Value* value);
  /// The two dwords of `whole`, which is the result of `value`.
  Operands scattered(const Value& value, const Operand& whole);
  Operand double_multiply_add(const llvm::IntrinsicInst& call);
  Operands select_double_cast(const llvm::Instruction& cast);
  Operands select_double_sign(const llvm::Instruction& instruction, bool negates);
  Operands select_double(const llvm::Instruction& instruction);

  // memory.cpp
  Operands select_load(const llvm::LoadInst& load);
  void select_store(const llvm::StoreInst& store);
  Operands select_atomic(const llvm::Instruction& instruction);

  // primitives.cpp
  Operands select_primitive(const llvm::CallInst& call, Primitive primitive);
  uint32_t constant_argument(const llvm::CallInst& call, unsigned index);
  Operands coordinates(const llvm::CallInst& call, unsigned first);
  BlockPlace block_place(const llvm::CallInst& call);
  Operand lane_ids();
  Operand reduce(const Operand& value, unsigned operation);
  Operand shuffle(const Operand& value, const Operand& lane);

  const llvm::Function& function_;
  const llvm::DataLayout& layout_;
  const Uniformity& uniformity_;
  Builder builder_;
  const llvm::BasicBlock* block_ = nullptr;
  llvm::DenseMap<const Value*, Operands> values_;
  llvm::DenseMap<const Value*, Operand> doubles_;  ///< Those that this block has in qwords already.
  /// What a phi's predecessors write. The phi copies them, and `coalesce` removes the copies that it can.
  llvm::DenseMap<const llvm::PHINode*, Operands> phi_registers_;
};

}  // namespace cruller::gen
