// What a kernel is given, as common/gen_abi.h lays it out.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "jit/gen/lowering.h"
#include "jit/ir/stock.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr uint32_t launch_dwords = sizeof(gen::Launch) / 4;
constexpr uint32_t image_dwords = sizeof(gen::ImageInfo) / 4;

uint32_t first_image_input(const KernelInfo& info) { return launch_dwords + divideCeil(info.arg_block_size, 4); }

/// The calls of a primitive whose first argument is a constant, with that constant.
std::vector<std::pair<Instruction*, uint32_t>> constant_calls(Function& kernel, gen::Primitive primitive) {
  std::vector<std::pair<Instruction*, uint32_t>> calls;
  for (Instruction& instruction : instructions(kernel)) {
    const gen::PrimitiveFacts* facts = gen::primitive_called(instruction);
    const auto* first =
        facts && facts->primitive == primitive ? dyn_cast<ConstantInt>(instruction.getOperand(0)) : nullptr;
    if (first) calls.emplace_back(&instruction, first->getZExtValue());
  }
  return calls;
}

/// A scalar or a vector, from `offset` bytes into the argument block.
Value* read_argument(IRBuilder<>& builder, Type* type, uint32_t offset) {
  const unsigned bits = type->isPointerTy() ? 32 : type->getScalarSizeInBits();
  if (auto* vector = dyn_cast<FixedVectorType>(type)) {
    Value* result = PoisonValue::get(type);
    for (unsigned i = 0; i < vector->getNumElements(); ++i) {
      result =
          builder.CreateInsertElement(result, read_argument(builder, type->getScalarType(), offset + i * bits / 8), i);
    }
    return result;
  }
  if (bits > 32)
    return builder.CreateBitCast(read_argument(builder, FixedVectorType::get(builder.getInt32Ty(), bits / 32), offset),
                                 type);
  Value* dword = call_primitive(builder, gen::Primitive::input, {builder.getInt32(launch_dwords + offset / 4)});
  if (type->isPointerTy()) return builder.CreateIntToPtr(dword, type);
  return builder.CreateBitCast(builder.CreateTrunc(builder.CreateLShr(dword, offset % 4 * 8), builder.getIntNTy(bits)),
                               type);
}

/// Whether the kernel only reads the structure, and somewhere by an index that it computes. A private copy of that
/// could not stay in registers.
bool is_read_as_table(const Argument& argument) {
  SmallSetVector<const Value*, 16> pointers;
  pointers.insert(&argument);
  bool is_indexed = false;
  for (size_t i = 0; i < pointers.size(); ++i) {
    for (const Use& use : pointers[i]->uses()) {
      const User* user = use.getUser();
      if (isa<LoadInst>(user) || (isa<MemTransferInst>(user) && use.getOperandNo() == 1)) continue;
      if (!isa<GetElementPtrInst, PHINode, SelectInst>(user)) return false;
      const auto* element = dyn_cast<GetElementPtrInst>(user);
      is_indexed |= !element || !element->hasAllConstantIndices();
      pointers.insert(user);
    }
  }
  return is_indexed;
}

Value* structure_in_memory(IRBuilder<>& builder, const Argument& argument, const KernelArg& arg) {
  Value* block =
      call_primitive(builder, gen::Primitive::input, {builder.getInt32(offsetof(gen::Launch, arguments_address) / 4)});
  return builder.CreateIntToPtr(builder.CreateAdd(block, builder.getInt32(arg.offset)), argument.getType());
}

Value* copy_structure(IRBuilder<>& builder, const Argument& argument, const KernelArg& arg) {
  AllocaInst* copy = builder.CreateAlloca(argument.getParamByValType());
  copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
  const uint32_t unit = MinAlign(MinAlign(arg.offset, arg.size), 4);
  for (uint32_t at = 0; at < arg.size; at += unit) {
    builder.CreateAlignedStore(read_argument(builder, builder.getIntNTy(8 * unit), arg.offset + at),
                               builder.CreateConstGEP1_32(builder.getInt8Ty(), copy, at),
                               commonAlignment(copy->getAlign(), at));
  }
  return copy;
}

}  // namespace

uint32_t input_count(const KernelInfo& info) {
  return first_image_input(info) + image_dwords * std::ranges::count(info.args, ArgKind::image, &KernelArg::kind);
}

void resolve_launch_facts(Function& kernel, const KernelInfo& info) {
  IRBuilder<> builder(kernel.getContext());
  uint64_t image = 0;
  for (Argument& argument : kernel.args()) {
    if (info.args[argument.getArgNo()].kind != ArgKind::image) continue;
    argument.replaceAllUsesWith(ConstantExpr::getIntToPtr(builder.getInt64(image++), argument.getType()));
  }
  if (!gen::fences_images(info)) {
    for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
      const gen::PrimitiveFacts* facts = gen::primitive_called(instruction);
      if (facts && facts->primitive == gen::Primitive::image_fence) instruction.eraseFromParent();
    }
  }
  const auto& size = info.required_group_size;
  if (size[0] == 0) return;
  run_passes(kernel, {Stock::sroa, Stock::instsimplify});  // The dimensions that are asked about become constants.
  for (const auto& [call, index] : constant_calls(kernel, gen::Primitive::input)) {
    const uint32_t enqueued = index - offsetof(gen::Launch, group_size) / 4;
    const uint32_t actual = index - offsetof(gen::Launch, local_size) / 4;
    if (enqueued < 3 || (actual < 3 && info.needs_uniform_groups))
      replace_instruction(*call, builder.getInt32(size[std::min(enqueued, actual)]));
  }
  for (const auto& [call, dimension] : constant_calls(kernel, gen::Primitive::local_id)) {
    if (size[dimension] == 1) replace_instruction(*call, builder.getInt32(0));
  }
}

void lower_arguments(Function& kernel, const KernelInfo& info) {
  IRBuilder<> builder(&kernel.getEntryBlock().front());
  for (Argument& argument : kernel.args()) {
    const KernelArg& arg = info.args[argument.getArgNo()];
    if (argument.use_empty()) continue;
    argument.replaceAllUsesWith(!argument.hasByValAttr()     ? read_argument(builder, argument.getType(), arg.offset)
                                : is_read_as_table(argument) ? structure_in_memory(builder, argument, arg)
                                                             : copy_structure(builder, argument, arg));
  }
  for (const auto& [call, image] : constant_calls(kernel, gen::Primitive::image_input)) {
    builder.SetInsertPoint(call);
    Value* index =
        builder.CreateAdd(call->getOperand(1), builder.getInt32(first_image_input(info) + image_dwords * image));
    replace_instruction(*call, call_primitive(builder, gen::Primitive::input, {index}));
  }
}

}  // namespace cruller::jit
