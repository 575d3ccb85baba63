#include "jit/ptx/entries.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "jit/ir/address_spaces.h"
#include "jit/ir/item.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr Intrinsic::ID thread_ids[] = {Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                        Intrinsic::nvvm_read_ptx_sreg_tid_z};
constexpr Intrinsic::ID block_sizes[] = {Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                                         Intrinsic::nvvm_read_ptx_sreg_ntid_z};
constexpr Intrinsic::ID block_ids[] = {Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                       Intrinsic::nvvm_read_ptx_sreg_ctaid_z};

Function& declare_entry(Function& item, const KernelInfo& kernel, bool ignores_groups, const ptx::Entry& entry) {
  IRBuilder<> builder(item.getContext());
  SmallVector<Type*> types;
  SmallVector<AttributeSet> attributes;
  auto add = [&](Type* type, const AttrBuilder& own) {
    types.push_back(type);
    attributes.push_back(AttributeSet::get(item.getContext(), own));
  };
  auto add_bytes = [&](uint64_t size, Align alignment) {
    add(builder.getPtrTy(), AttrBuilder(item.getContext())
                                .addByValAttr(ArrayType::get(builder.getInt8Ty(), size))
                                .addAlignmentAttr(alignment));
  };
  for (const auto& [i, arg] : enumerate(kernel.args)) {
    const Argument& parameter = *item.getArg(i);
    AttrBuilder own(item.getContext());
    if (arg.kind == ArgKind::image) {
      add_bytes(sizeof(cpu::ImageView), Align::Of<cpu::ImageView>());
    } else if (arg.kind == ArgKind::value) {
      add_bytes(arg.size, Align(MinAlign(arg.size, 128)));
    } else if (arg.kind == ArgKind::local || arg.kind == ArgKind::sampler) {
      add(builder.getInt64Ty(), own);
    } else {
      if (parameter.hasNoAliasAttr()) own.addAttribute(Attribute::NoAlias);
      add(builder.getPtrTy(global_space), own.addAlignmentAttr(ptx::buffer_alignment));
    }
  }
  add_bytes(sizeof(ptx::Launch), Align::Of<ptx::Launch>());
  for (size_t i = 0; i < entry.textures.size(); ++i) add(builder.getInt64Ty(), AttrBuilder(item.getContext()));
  Function& function = *Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                                         GlobalValue::ExternalLinkage, entry.name, item.getParent());
  function.setAttributes(AttributeList::get(item.getContext(), {}, {}, attributes));
  function.setDoesNotThrow();
  function.setConvergent();
  auto annotate = [&](const char* key, unsigned value) {
    item.getParent()
        ->getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(
            MDNode::get(item.getContext(), {ValueAsMetadata::get(&function), MDString::get(item.getContext(), key),
                                            ConstantAsMetadata::get(builder.getInt32(value))}));
  };
  annotate("kernel", 1);
  // It bounds the registers, so that a group of any size that the device offers can be launched.
  const auto& required = kernel.required_group_size;
  annotate("maxntidx", ignores_groups     ? ptx::free_block_size
                       : required[0] != 0 ? required[0] * required[1] * required[2]
                                          : ptx::max_block_size);
  return function;
}

Value* pass_argument(IRBuilder<>& builder, Argument& given, const KernelArg& arg, Type* type, Value* local_memory) {
  if (arg.kind == ArgKind::local)
    return builder.CreatePtrAdd(local_memory, builder.CreateTrunc(&given, builder.getInt32Ty()));
  if (arg.kind == ArgKind::sampler)  // SPIR's is an integer.
    return type->isPointerTy() ? builder.CreateIntToPtr(&given, type) : builder.CreateTrunc(&given, type);
  return type->isPointerTy() ? builder.CreateAddrSpaceCast(&given, type)
                             : builder.CreateAlignedLoad(type, &given, given.getParamAlign());
}

/// The test with which an item function starts, such as for being inside a picture, made for `arguments`. It is true if
/// the work-item goes on, or if there is no such test.
Value* copy_opening_test(IRBuilder<>& builder, Function& item, ArrayRef<Value*> arguments) {
  auto* branch = dyn_cast<BranchInst>(item.front().getTerminator());
  auto returns = [&](unsigned way) { return isa<ReturnInst>(branch->getSuccessor(way)->front()); };
  auto is_pure = [](Instruction& instruction) {
    return instruction.isTerminator() || isSafeToSpeculativelyExecute(&instruction);
  };
  if (!branch || !branch->isConditional() || !(returns(0) || returns(1)) || !all_of(item.front(), is_pure))
    return builder.getTrue();
  DenseMap<Value*, Value*> copies;
  for (auto [parameter, argument] : zip(item.args(), arguments)) copies[&parameter] = argument;
  auto copy_of = [&](Value* value) { return copies.contains(value) ? copies[value] : value; };
  for (Instruction& instruction : drop_end(item.front())) {
    Instruction* copy = builder.Insert(instruction.clone());
    for (Use& operand : copy->operands()) operand.set(copy_of(operand));
    copies[&instruction] = copy;
  }
  Value* condition = copy_of(branch->getCondition());
  return returns(1) ? condition : builder.CreateNot(condition);
}

/// Calls an item function for the work-items of one thread. Along x they are a block's width apart, so that a warp's
/// accesses stay together; along y they are neighbours.
class ItemCaller {
 public:
  ItemCaller(IRBuilder<>& builder, Function& item, std::vector<Value*> arguments)
      : builder_(builder), item_(item), arguments_(std::move(arguments)) {}

  void call_each(bool may_overhang, const std::array<uint32_t, 2>& counts) {
    if (may_overhang) only_if(builder_.CreateAnd({is_inside(0), is_inside(1), is_inside(2)}));
    const unsigned axis = counts[1] > 1;
    counts[axis] > 1 ? call_several(axis, counts[axis]) : call();
    for (CallInst* call : calls_) {
      InlineFunctionInfo unused;
      InlineFunction(*call, unused, false, nullptr, /*InsertLifetime=*/false);
    }
  }

 private:
  Value*& argument(Param which, unsigned d) { return arguments_[param_index(item_, which, d)]; }
  void call() { calls_.push_back(builder_.CreateCall(&item_, arguments_)); }
  void only_if(Value* condition) {
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(condition, builder_.GetInsertPoint(), false));
  }
  Value* is_inside(unsigned d) {
    return builder_.CreateICmpULT(
        argument(Param::global_id, d),
        builder_.CreateNUWAdd(argument(Param::global_offset, d), argument(Param::global_size, d)));
  }

  /// If all of them run, they stand in one line with no test between them, so that their loads can wait together.
  void call_several(unsigned axis, unsigned count) {
    Value* first = argument(Param::global_id, axis);
    Value* step = axis == 0 ? argument(Param::local_size, 0) : builder_.getInt32(1);
    auto go_to = [&](Value* i, bool is_inside) {
      argument(Param::global_id, axis) = builder_.CreateAdd(first, builder_.CreateMul(step, i), "", true, is_inside);
    };
    go_to(builder_.getInt32(count - 1), false);
    Instruction *whole = nullptr, *part = nullptr;
    Value* all_run = is_inside(axis);
    for (unsigned i = 0; i < count; ++i) {
      go_to(builder_.getInt32(i), true);
      all_run = builder_.CreateLogicalAnd(all_run, copy_opening_test(builder_, item_, arguments_));
    }
    SplitBlockAndInsertIfThenElse(all_run, builder_.GetInsertPoint(), &whole, &part);
    builder_.SetInsertPoint(whole);
    for (unsigned i = 0; i < count; ++i) {
      go_to(builder_.getInt32(i), true);
      call();
    }
    const auto [body, i] = SplitBlockAndInsertSimpleForLoop(builder_.getInt32(count), part);
    MDNode* rolled = MDNode::get(item_.getContext(), MDString::get(item_.getContext(), "llvm.loop.unroll.disable"));
    body->getParent()->getTerminator()->setMetadata(
        LLVMContext::MD_loop, makePostTransformationMetadata(item_.getContext(), nullptr, {}, rolled));
    builder_.SetInsertPoint(body);
    go_to(i, false);
    only_if(is_inside(axis));
    call();
  }

  IRBuilder<>& builder_;
  Function& item_;
  std::vector<Value*> arguments_;
  SmallVector<CallInst*> calls_;
};

}  // namespace

GlobalVariable& shared_memory(Module& module) {
  constexpr const char* name = "cruller_shared";
  if (GlobalVariable* known = module.getNamedGlobal(name)) return *known;
  auto* variable = new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false,
                                      GlobalValue::ExternalLinkage, nullptr, name, nullptr, {}, local_space);
  variable->setAlignment(Align(128));
  return *variable;
}

Function& build_ptx_entry(Function& item, const KernelInfo& kernel, bool ignores_groups, const ptx::Entry& entry) {
  using ptx::Launch;
  Function& function = declare_entry(item, kernel, ignores_groups, entry);
  IRBuilder<> builder(BasicBlock::Create(item.getContext(), "", &function));
  builder.SetInsertPoint(builder.CreateRetVoid());
  std::vector<Value*> values;
  for (Argument& parameter : item.args()) values.push_back(PoisonValue::get(parameter.getType()));
  auto value = [&](Param which, unsigned d = 0) -> Value*& { return values[param_index(item, which, d)]; };
  auto field = [&](size_t offset, Type* type) {
    return builder.CreateLoad(type,
                              builder.CreatePtrAdd(function.getArg(kernel.args.size()), builder.getInt64(offset)));
  };
  auto size = [&](size_t offset, unsigned d) {
    LoadInst* load = field(offset + d * sizeof(uint32_t), builder.getInt32Ty());
    load->setMetadata(LLVMContext::MD_range,
                      MDBuilder(item.getContext()).createRange(APInt(32, 0), APInt::getSignedMinValue(32)));
    return load;
  };
  auto plus = [&](Value* a, Value* b) { return builder.CreateAdd(a, b, "", true, true); };

  value(Param::local_memory) =
      builder.CreatePtrAdd(&shared_memory(*item.getParent()), builder.getInt64(ptx::reserved_shared_memory));
  value(Param::work_dim) = size(offsetof(Launch, work_dim), 0);
  value(Param::printf_buffer) = builder.CreateIntToPtr(field(offsetof(Launch, printf_buffer), builder.getInt64Ty()),
                                                       builder.getPtrTy(global_space));
  for (const auto& [i, arg] : enumerate(kernel.args))
    values[i] = pass_argument(builder, *function.getArg(i), arg, values[i]->getType(), value(Param::local_memory));
  for (unsigned d = 0; d < 3; ++d) {
    value(Param::global_offset, d) = size(offsetof(Launch, global_offset), d);
    value(Param::global_size, d) = size(offsetof(Launch, global_size), d);
    value(Param::enqueued_local_size, d) = size(offsetof(Launch, group_size), d);
    value(Param::group_count, d) = size(offsetof(Launch, group_count), d);
    value(Param::local_id, d) = builder.CreateIntrinsic(thread_ids[d], {}, {});
    value(Param::local_size, d) = builder.CreateIntrinsic(block_sizes[d], {}, {});
    Value* block = builder.CreateIntrinsic(block_ids[d], {}, {});
    value(Param::group_id, d) = plus(size(offsetof(Launch, first_group), d), block);
    Value* items = builder.getInt32(d < 2 ? entry.items_per_thread[d] : 1);
    Value* covered = builder.CreateMul(value(Param::local_size, d), items);
    Value* within = d == 1 ? builder.CreateMul(value(Param::local_id, d), items) : value(Param::local_id, d);
    // A block that overhangs may pass the largest id, but it starts below it.
    Value* start = plus(builder.CreateMul(block, covered, "", true, true), size(offsetof(Launch, first_id), d));
    value(Param::global_id, d) = builder.CreateAdd(start, within, "", true, !ignores_groups);
  }
  ItemCaller(builder, item, std::move(values)).call_each(ignores_groups, entry.items_per_thread);
  return function;
}

// The next grid is let in only after the wait, so that no more than two overlap (PTX ISA, griddepcontrol).
void await_earlier_grid(Function& entry, const KernelInfo& kernel) {
  IRBuilder<> builder(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Type* word = builder.getInt32Ty();
  Value* overlap = builder.CreateLoad(
      word, builder.CreatePtrAdd(entry.getArg(kernel.args.size()), builder.getInt64(offsetof(ptx::Launch, overlap))));
  const char* text =
      "{ .reg .pred p; setp.ge.u32 p, $0, 1; @p griddepcontrol.wait; setp.ge.u32 p, $0, 2; @p "
      "griddepcontrol.launch_dependents; }";
  builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), word, false), text, "r,~{memory}", true),
                     overlap);
}

}  // namespace cruller::jit
