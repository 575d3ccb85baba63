#include "jit/cpu/emit/entry_frame.h"

#include <CL/cl.h>
#include <llvm/IR/Module.h>

#include "common/cpu_abi.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/item.h"

namespace cruller::jit {
namespace {

using namespace llvm;

Function& declare_cpu_entry(Module& module, const KernelInfo& kernel) {
  IRBuilder<> builder(module.getContext());
  Type* pointer = builder.getPtrTy();
  auto* type = FunctionType::get(builder.getVoidTy(),
                                 {pointer, pointer, pointer, builder.getPtrTy(local_space), pointer}, false);
  return *Function::Create(type, GlobalValue::ExternalLinkage, "cruller.entry." + kernel.name, module);
}

}  // namespace

EntryFrame::EntryFrame(Module& module, const KernelInfo& kernel, const KernelPlan& plan)
    : kernel(kernel),
      plan(plan),
      builder(module.getContext()),
      entry(declare_cpu_entry(module, kernel)),
      values(kernel.args.size() + unsigned(Param::count)),
      class_holds_(4, builder.getTrue()) {
  builder.SetInsertPoint(new_block("start"));
  load_launch();
  load_arguments();
}

void EntryFrame::finish() {
  hand_in_tallies(builder, plan.tallies, value(Param::tallies), values);
  builder.CreateRetVoid();
}

AllocaInst* EntryFrame::variable(Type* type) {
  return IRBuilder<>(&entry.front(), entry.front().begin()).CreateAlloca(type);
}

void EntryFrame::count(Value* from, Value* to, Value* step, function_ref<void(Value*)> body) {
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* top = new_block("loop");
  builder.CreateBr(top);
  builder.SetInsertPoint(top);
  PHINode* counter = builder.CreatePHI(from->getType(), 2);
  counter->addIncoming(from, before);
  body(counter);
  Value* next = builder.CreateNUWAdd(counter, step);
  counter->addIncoming(next, builder.GetInsertBlock());
  BasicBlock* after = new_block("after");
  builder.CreateCondBr(builder.CreateICmpULT(next, to), top, after);
  builder.SetInsertPoint(after);
}

Value* EntryFrame::load(Type* type, Value* base, uint64_t offset) {
  return builder.CreateAlignedLoad(type, builder.CreatePtrAdd(base, builder.getInt64(offset)), Align(1));
}

/// The device refuses a launch whose sizes do not fit 31 bits.
Value* EntryFrame::load_size(unsigned argument, size_t offset, unsigned d) {
  return load(builder.getInt32Ty(), entry.getArg(argument), offset + d * sizeof(uint64_t));
}

void EntryFrame::load_launch() {
  using cpu::Launch;
  for (unsigned d = 0; d < 3; ++d) {
    const unsigned axis = plan.is_turned && d < 2 ? 1 - d : d;
    value(Param::global_offset, d) = load_size(1, offsetof(Launch, global_offset), axis);
    value(Param::global_size, d) = load_size(1, offsetof(Launch, global_size), axis);
    value(Param::group_count, d) = load_size(1, offsetof(Launch, group_count), axis);
    const uint32_t required = kernel.required_group_size[axis];
    value(Param::enqueued_local_size, d) =
        required ? builder.getInt32(required) : load_size(1, offsetof(Launch, group_size), axis);
    value(Param::local_size, d) = value(Param::enqueued_local_size, d);
    begin[d] = load_size(2, offsetof(cpu::Span, begin), axis);
    end[d] = load_size(2, offsetof(cpu::Span, end), axis);
  }
  value(Param::work_dim) = load_size(1, offsetof(Launch, work_dim), 0);
  value(Param::printf_buffer) = load(builder.getPtrTy(global_space), entry.getArg(1), offsetof(Launch, printf_buffer));
  value(Param::buffers_are_apart) = load_size(1, offsetof(Launch, buffers_are_apart), 0);
  value(Param::tallies) = start_tallies(builder, plan.tallies);
  value(Param::local_memory) = entry.getArg(3);
  value(Param::scratch) = entry.getArg(4);
  for (Param which : {Param::state, Param::next_state}) {
    AllocaInst* state = variable(ArrayType::get(builder.getInt8Ty(), plan.state_size));
    state->setAlignment(Align(state_alignment));
    value(which) = state;
  }
}

void EntryFrame::load_arguments() {
  Value* block = entry.getArg(0);
  const Function& any_packet = *plan.code[0].general.function;
  for (const auto& [i, arg] : enumerate(kernel.args)) {
    Type* type = any_packet.getArg(i)->getType();
    if (arg.kind == ArgKind::local) {
      values[i] = builder.CreatePtrAdd(value(Param::local_memory), load(builder.getInt64Ty(), block, arg.offset));
    } else if (arg.kind == ArgKind::value && type->isPointerTy()) {
      values[i] = builder.CreateAddrSpaceCast(builder.CreatePtrAdd(block, builder.getInt64(arg.offset)), type);
    } else {
      values[i] = load(type, block, arg.offset);
    }
    if (arg.kind == ArgKind::image) classify_image(values[i]);
  }
}

void EntryFrame::classify_image(Value* view) {
  using cpu::ImageClass;
  auto is_among = [&](size_t field, ArrayRef<int32_t> constants) {
    Value* actual = load(builder.getInt32Ty(), view, field);
    return builder.CreateOr(
        to_vector(map_range(constants, [&](uint32_t c) { return builder.CreateICmpEQ(actual, builder.getInt32(c)); })));
  };
  auto require = [&](ImageClass images, Value* a, Value* b) {
    Value*& holds = class_holds_[unsigned(images)];
    holds = builder.CreateAnd({a, b, holds});
  };
  constexpr size_t type = offsetof(cpu::ImageView, channel_type), order = offsetof(cpu::ImageView, channel_order);
  Value* has_bytes = is_among(type, {CL_UNORM_INT8, CL_UNSIGNED_INT8});
  require(ImageClass::r8, has_bytes, is_among(order, {CL_R}));
  require(ImageClass::rgba8, has_bytes, is_among(order, {CL_RGBA}));
  require(ImageClass::usual, is_among(type, cpu::usual_channel_types),
          builder.CreateNot(is_among(order, {CL_sRGBA, CL_sBGRA})));
}

}  // namespace cruller::jit
