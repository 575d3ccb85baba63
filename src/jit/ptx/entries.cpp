#include "jit/ptx/entries.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "jit/passes/address_spaces.h"
#include "jit/passes/item_function.h"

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
      add(builder.getPtrTy(global_space), own);
    }
  }
  add_bytes(sizeof(ptx::Launch), Align::Of<ptx::Launch>());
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
  if (arg.kind == ArgKind::sampler) return builder.CreateIntToPtr(&given, type);
  return type->isPointerTy() ? builder.CreateAddrSpaceCast(&given, type)
                             : builder.CreateAlignedLoad(type, &given, given.getParamAlign());
}

/// Loads that nothing in the launch overwrites may take the read-only path, and move past stores.
void mark_unwritten_memory(Function& function, const KernelInfo& kernel) {
  auto argument_behind = [&](Value* pointer) -> const Argument* {
    const Value* object = getUnderlyingObject(pointer, 0);
    if (auto* data = dyn_cast<LoadInst>(object)) {
      auto* view = dyn_cast<Argument>(getUnderlyingObject(data->getPointerOperand(), 0));
      return view && view->getArgNo() < kernel.args.size() && kernel.args[view->getArgNo()].kind == ArgKind::image
                 ? view
                 : nullptr;
    }
    return dyn_cast<Argument>(object);
  };
  SmallPtrSet<const Argument*, 8> written;
  for (Instruction& instruction : instructions(function)) {
    if (!instruction.mayWriteToMemory() || isa<AssumeInst, NoAliasScopeDeclInst>(instruction)) continue;
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (!store || store->getPointerAddressSpace() != private_space)
      written.insert(store ? argument_behind(store->getPointerOperand()) : nullptr);
  }
  if (written.contains(nullptr)) return;
  for (Instruction& instruction : instructions(function)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    const Argument* source =
        load && load->getPointerAddressSpace() == global_space ? argument_behind(load->getPointerOperand()) : nullptr;
    if (source && !written.contains(source))
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(function.getContext(), {}));
  }
}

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
  auto size = [&](size_t offset, unsigned d) { return field(offset + d * sizeof(uint32_t), builder.getInt32Ty()); };
  auto plus = [&](Value* a, Value* b) { return builder.CreateAdd(a, b, "", true, true); };

  value(Param::local_memory) =
      builder.CreatePtrAdd(&shared_memory(*item.getParent()), builder.getInt64(ptx::reserved_shared_memory));
  value(Param::work_dim) = size(offsetof(Launch, work_dim), 0);
  value(Param::printf_buffer) = builder.CreateIntToPtr(field(offsetof(Launch, printf_buffer), builder.getInt64Ty()),
                                                       builder.getPtrTy(global_space));
  for (const auto& [i, arg] : enumerate(kernel.args))
    values[i] = pass_argument(builder, *function.getArg(i), arg, values[i]->getType(), value(Param::local_memory));
  std::array<Value*, 3> end{};
  for (unsigned d = 0; d < 3; ++d) {
    value(Param::global_offset, d) = size(offsetof(Launch, global_offset), d);
    value(Param::global_size, d) = size(offsetof(Launch, global_size), d);
    value(Param::enqueued_local_size, d) = size(offsetof(Launch, group_size), d);
    value(Param::group_count, d) = size(offsetof(Launch, group_count), d);
    value(Param::local_id, d) = builder.CreateIntrinsic(thread_ids[d], {}, {});
    value(Param::local_size, d) = builder.CreateIntrinsic(block_sizes[d], {}, {});
    Value* block = builder.CreateIntrinsic(block_ids[d], {}, {});
    value(Param::group_id, d) = plus(size(offsetof(Launch, first_group), d), block);
    Value* covered =
        builder.CreateMul(value(Param::local_size, d), builder.getInt32(d == 0 ? entry.items_per_thread : 1));
    value(Param::global_id, d) =
        builder.CreateAdd(builder.CreateAdd(builder.CreateMul(block, covered), size(offsetof(Launch, first_id), d)),
                          value(Param::local_id, d));
    end[d] = plus(value(Param::global_offset, d), value(Param::global_size, d));
  }

  SmallVector<CallInst*> calls;
  auto is_inside = [&](unsigned d, Value* id) { return builder.CreateICmpULT(id, end[d]); };
  auto only_if = [&](Value* condition) {
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false));
  };
  if (ignores_groups)
    only_if(builder.CreateAnd({is_inside(0, value(Param::global_id)), is_inside(1, value(Param::global_id, 1)),
                               is_inside(2, value(Param::global_id, 2))}));
  if (entry.items_per_thread > 1) {
    // The work-items stand in one line with no test between them, so that all their loads can be in flight at once.
    Value* first = value(Param::global_id);
    Value* step = value(Param::local_size);
    auto id_of = [&](Value* i) { return builder.CreateAdd(first, builder.CreateMul(step, i)); };
    Instruction *whole = nullptr, *part = nullptr;
    SplitBlockAndInsertIfThenElse(is_inside(0, id_of(builder.getInt32(entry.items_per_thread - 1))),
                                  builder.GetInsertPoint(), &whole, &part);
    builder.SetInsertPoint(whole);
    for (unsigned i = 0; i < entry.items_per_thread; ++i) {
      value(Param::global_id) = id_of(builder.getInt32(i));
      calls.push_back(builder.CreateCall(&item, values));
    }
    const auto [body, i] = SplitBlockAndInsertSimpleForLoop(builder.getInt32(entry.items_per_thread - 1), part);
    builder.SetInsertPoint(body);
    only_if(is_inside(0, value(Param::global_id) = id_of(i)));
  }
  calls.push_back(builder.CreateCall(&item, values));
  for (CallInst* call : calls) {
    InlineFunctionInfo unused;
    InlineFunction(*call, unused, false, nullptr, /*InsertLifetime=*/false);
  }
  if (entry.items_per_thread > 1) mark_unwritten_memory(function, kernel);
  return function;
}

}  // namespace cruller::jit
