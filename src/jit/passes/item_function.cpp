#include "jit/passes/item_function.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Target/TargetMachine.h>

#include "common/cpu_abi.h"
#include "common/memory_limits.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/calls.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"

namespace cruller::jit {
namespace {

using namespace llvm;

struct DimensionQuery {
  std::string_view name;
  Param param;
  unsigned otherwise;  ///< The answer for a dimension above the third.
};
constexpr DimensionQuery dimension_queries[] = {
    {"get_global_id", Param::global_id, 0},
    {"get_local_id", Param::local_id, 0},
    {"get_group_id", Param::group_id, 0},
    {"get_local_size", Param::local_size, 1},
    {"get_enqueued_local_size", Param::enqueued_local_size, 1},
    {"get_global_size", Param::global_size, 1},
    {"get_global_offset", Param::global_offset, 0},
    {"get_num_groups", Param::group_count, 1},
};
constexpr std::string_view other_queries[] = {"get_work_dim", "__cruller_printf_buffer", "__cruller_image_view"};

FunctionType* item_type(const Function& kernel, const KernelInfo& info) {
  LLVMContext& context = kernel.getContext();
  SmallVector<Type*> types;
  for (const Argument& argument : kernel.args()) {
    const bool is_view = argument.hasByValAttr() || info.args[argument.getArgNo()].kind == ArgKind::image;
    types.push_back(is_view ? PointerType::get(context, constant_space) : argument.getType());
  }
  types.append(static_cast<unsigned>(Param::local_memory), Type::getInt32Ty(context));
  for (AddressSpace space : {local_space, local_space, private_space, global_space, private_space, private_space}) {
    types.push_back(PointerType::get(context, space));
  }
  return FunctionType::get(Type::getVoidTy(context), types, false);
}

void move_arguments(Function& kernel, Function& item, const KernelInfo& info) {
  // At a barrier, other work-items do reach what `restrict` says that this one alone does.
  const bool has_barrier = synchronises(item);
  IRBuilder<> builder(&*item.getEntryBlock().getFirstInsertionPt());
  for (Argument& old : kernel.args()) {
    const KernelArg& arg = info.args[old.getArgNo()];
    Argument& fresh = *item.getArg(old.getArgNo());
    fresh.setName(arg.name);
    Value* value = &fresh;
    if (fresh.getType() != old.getType()) {
      const Align declared = old.getParamAlign().valueOrOne();
      const Align alignment =
          arg.kind == ArgKind::image ? Align::Of<cpu::ImageView>() : std::min(declared, Align(cpu::memory_alignment));
      AttrBuilder view(item.getContext());
      view.addDereferenceableAttr(arg.kind == ArgKind::image ? sizeof(cpu::ImageView) : arg.size);
      view.addAlignmentAttr(alignment).addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
      if (arg.kind == ArgKind::image) view.addAttribute(image_attribute);
      fresh.addAttrs(view);
      if (old.hasByValAttr()) {
        AllocaInst* copy = builder.CreateAlloca(old.getParamByValType());
        copy->setAlignment(std::max(copy->getAlign(), declared));
        builder.CreateMemCpy(copy, alignment, &fresh, alignment, arg.size);
        value = copy;
      } else {
        value = builder.CreateAddrSpaceCast(&fresh, old.getType());
      }
    } else if (old.hasNoAliasAttr() && !has_barrier) {
      fresh.addAttr(Attribute::NoAlias);
    }
    if (old.getParamAlign() && value == &fresh) fresh.addAttr(old.getAttribute(Attribute::Alignment));
    old.replaceAllUsesWith(value);
  }
  if (!has_barrier) return;
  for (Instruction& instruction : instructions(item)) instruction.setAAMetadata(AAMDNodes());
}

void answer_queries(Function& item, const KernelInfo& info) {
  auto answer = [&](std::string_view name, function_ref<Value*(IRBuilder<>&, CallInst&)> make) {
    for (CallInst* call : calls_to(item, name)) {
      IRBuilder<> builder(call);
      call->replaceAllUsesWith(make(builder, *call));
      call->eraseFromParent();
    }
  };
  for (const DimensionQuery& query : dimension_queries) {
    const bool is_fixed =
        info.required_group_size[0] != 0 &&
        (query.param == Param::enqueued_local_size || (query.param == Param::local_size && info.needs_uniform_groups));
    answer(query.name, [&](IRBuilder<>& builder, CallInst& call) {
      Value* result = builder.getInt32(query.otherwise);
      for (unsigned d = 0; d < 3; ++d) {
        Value* value =
            is_fixed ? builder.getInt32(info.required_group_size[d]) : cast<Value>(param(item, query.param, d));
        result = builder.CreateSelect(builder.CreateICmpEQ(call.getArgOperand(0), builder.getInt32(d)), value, result);
      }
      return builder.CreateZExt(result, call.getType());
    });
  }
  replace_calls(item, "get_work_dim", param(item, Param::work_dim));
  replace_calls(item, "__cruller_printf_buffer", param(item, Param::printf_buffer));

  answer("__cruller_image_view", [](IRBuilder<>& builder, CallInst& call) {
    return builder.CreateAddrSpaceCast(call.getArgOperand(0), call.getType());
  });
}

uint64_t lay_out_local_variables(Function& item) {
  const DataLayout& layout = item.getDataLayout();
  IRBuilder<> builder(&*item.getEntryBlock().getFirstInsertionPt());
  uint64_t size = 0;
  for (GlobalVariable& variable : item.getParent()->globals()) {
    if (variable.getAddressSpace() != local_space) continue;
    convertUsersOfConstantsToInstructions(&variable, &item);
    auto is_here = [&](Use& use) {
      auto* user = dyn_cast<Instruction>(use.getUser());
      return user && user->getFunction() == &item;
    };
    if (none_of(variable.uses(), is_here)) continue;
    const Align alignment = layout.getPreferredAlign(&variable);
    size = alignTo(size, std::min(alignment, Align(group_memory_alignment)));
    builder.SetInsertPoint(item.getEntryBlock().getFirstInsertionPt());
    Value* place = builder.CreateInBoundsPtrAdd(param(item, Param::local_memory), builder.getInt64(size));
    variable.replaceUsesWithIf(align_further(builder, place, alignment), is_here);
    size += layout.getTypeAllocSize(variable.getValueType()) + room_to_align(alignment);
  }
  return size;
}

void drop_hints(Function& item) {
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load && load->getPointerAddressSpace() == constant_space) {
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(item.getContext(), {}));
    }
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call) continue;
    if (call->getIntrinsicID() == Intrinsic::expect) {
      call->replaceAllUsesWith(call->getArgOperand(0));
    } else if (call->getIntrinsicID() == Intrinsic::is_constant) {
      call->replaceAllUsesWith(ConstantInt::getBool(call->getType(), isa<Constant>(call->getArgOperand(0))));
    } else if (!call->isLifetimeStartOrEnd()) {
      continue;
    }
    call->eraseFromParent();
  }
}

void name_params(Function& item) {
  constexpr const char* triples[] = {"global_id",           "local_id",    "group_id",      "local_size",
                                     "enqueued_local_size", "global_size", "global_offset", "group_count"};
  constexpr const char* singles[] = {"work_dim",     "index",     "capacity", "buffers_are_apart",
                                     "local_memory", "tallies",   "scratch",  "printf_buffer",
                                     "state",        "next_state"};
  static_assert(3 * std::size(triples) + std::size(singles) == static_cast<size_t>(Param::count));
  Argument* next = param(item, Param::global_id);
  for (const char* name : triples) {
    for (const char* axis : {".x", ".y", ".z"}) next++->setName(Twine(name) + axis);
  }
  for (const char* name : singles) next++->setName(name);
}

Function& make_item_function(Function& kernel, KernelInfo& info) {
  Function& item = *Function::Create(item_type(kernel, info), GlobalValue::ExternalLinkage, "", kernel.getParent());
  item.takeName(&kernel);
  item.setDoesNotThrow();
  item.splice(item.begin(), &kernel);
  const ConstantRange non_negative(APInt(32, 0), APInt::getSignedMinValue(32));
  for (unsigned i = 0; i < static_cast<unsigned>(Param::local_memory); ++i) {
    param(item, Param{i})->addAttr(Attribute::get(item.getContext(), Attribute::Range, non_negative));
  }
  for (unsigned d = 0; d < 3 && info.required_group_size[d] != 0; ++d) {
    // Sub-groups take a group as one row.
    const uint32_t size = d == 0
                              ? info.required_group_size[0] * info.required_group_size[1] * info.required_group_size[2]
                              : info.required_group_size[d];
    param(item, Param::local_id, d)
        ->addAttr(Attribute::get(item.getContext(), Attribute::Range, ConstantRange(APInt(32, 0), APInt(32, size))));
  }
  if (!item.getContext().shouldDiscardValueNames()) name_params(item);
  move_arguments(kernel, item, info);
  kernel.eraseFromParent();
  answer_queries(item, info);
  info.local_memory_size = lay_out_local_variables(item);
  drop_hints(item);
  return item;
}

}  // namespace

bool is_item_query(std::string_view name) {
  return is_contained(other_queries, name) ||
         any_of(dimension_queries, [&](const DimensionQuery& query) { return query.name == name; });
}

void make_item_functions(Job& job, const TargetMachine& machine) {
  Module& module = job.module;
  module.setTargetTriple(machine.getTargetTriple().str());
  module.setDataLayout(machine.createDataLayout());
  replace_calls(module, "__cruller_has_fma",
                ConstantInt::getBool(module.getContext(), job.target.has(Feature::fused_multiply_add)));
  for (auto [number, kernel] : enumerate(job.binary.kernels)) {
    Function& item = make_item_function(*module.getFunction(kernel.name), kernel);
    set_role(item, Role::item);
    set_note(item, Note::kernel, number);
  }
  for (Function& function : module) {
    if (function.isIntrinsic()) continue;
    function.setCallingConv(CallingConv::C);
    for (User* user : function.users()) cast<CallInst>(user)->setCallingConv(CallingConv::C);
  }
}

}  // namespace cruller::jit
