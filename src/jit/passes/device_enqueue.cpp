#include "jit/passes/device_enqueue.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "common/error.h"
#include "common/kernel_requests.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/names.h"
#include "jit/passes/describe_kernels.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// Every device takes these for any kernel.
constexpr unsigned block_group_size = 256;
constexpr unsigned block_sub_group_size = 16;

constexpr uint64_t kept_times = 4096;  ///< As in kernels/common/requests.cl.

constexpr std::string_view event_functions[] = {"enqueue_marker", "create_user_event", "set_user_event_status",
                                                "capture_event_profiling_info"};

bool is_enqueue(const Function& function) {
  return function.isDeclaration() && function.getName().starts_with("__enqueue_kernel_");
}
bool is_block_query(const Function& function) {
  return function.isDeclaration() && function.getName().starts_with("__get_kernel_");
}
bool makes_request(const Function& function) {
  return is_enqueue(function) ||
         (function.isDeclaration() && is_contained(event_functions, base_name(function.getName())));
}

class EnqueueLowering {
 public:
  EnqueueLowering(Module& module, ProgramBinary& binary)
      : module_(module), binary_(binary), builder_(module.getContext()) {}

  /// Clang's forms are (queue, flags, range, [count, waits, event,] kernel, block [, count, local sizes]). Children
  /// start when their parent has ended, which every flag allows.
  Value* enqueue(CallInst& call, bool has_events, bool has_locals) {
    const unsigned at = has_events ? 6 : 3;
    check_captures(call.getArgOperand(at + 1));
    binary_.printf_strings.push_back(block_kernel(call.getArgOperand(at)).getName().str());
    builder_.SetInsertPoint(&call);
    const auto count = [&](bool given, unsigned index) {
      return given ? call.getArgOperand(index) : builder_.getInt32(0);
    };
    const auto pointer = [&](bool given, unsigned index) {
      return given ? generic(call.getArgOperand(index)) : Constant::getNullValue(builder_.getPtrTy(generic_space));
    };
    return call_library("__cruller_enqueue",
                        {call.getArgOperand(0), pointer(true, 2), count(has_events, 3), pointer(has_events, 4),
                         pointer(has_events, 5), builder_.getInt32(binary_.printf_strings.size() - 1),
                         pointer(true, at + 1), count(has_locals, at + 2), pointer(has_locals, at + 3)});
  }

  /// The forms are ([range,] kernel, block).
  Value* query(CallInst& call, StringRef name) {
    Function& kernel = block_kernel(call.getArgOperand(call.arg_size() - 2));
    builder_.SetInsertPoint(&call);
    if (name.contains("work_group_size_impl")) return builder_.getInt32(block_group_size);
    ConstantInt* width = builder_.getInt32(block_sub_group_size);
    if (name.contains("sub_group"))
      kernel.setMetadata("intel_reqd_sub_group_size",
                         MDNode::get(module_.getContext(), ConstantAsMetadata::get(width)));
    return name.contains("count") ? call_library("__cruller_sub_group_count", {generic(call.getArgOperand(0)), width})
                                  : width;
  }

  /// The library's modules cannot share a variable of their own.
  void add_variable(StringRef name, uint64_t words) {
    Constant* zeros = Constant::getNullValue(ArrayType::get(builder_.getInt64Ty(), words));
    module_.insertGlobalVariable(new GlobalVariable(zeros->getType(), false, GlobalValue::ExternalLinkage, zeros, name,
                                                    GlobalValue::NotThreadLocal, global_space));
  }

  void add_times_kernel() {
    add_variable("__cruller_times", kept_times * 3);
    Value* block = start_kernel(times_kernel, {builder_.getPtrTy(global_space)}).getArg(0);
    builder_.CreateCall(module_.getOrInsertFunction("__cruller_keep_times", builder_.getVoidTy(), block->getType()),
                        block);
    builder_.CreateRetVoid();
  }

 private:
  Value* generic(Value* pointer) { return builder_.CreateAddrSpaceCast(pointer, builder_.getPtrTy(generic_space)); }

  Value* call_library(StringRef name, ArrayRef<Value*> arguments) {
    const auto types = to_vector(map_range(arguments, [](Value* value) { return value->getType(); }));
    return builder_.CreateCall(
        module_.getOrInsertFunction(name, FunctionType::get(builder_.getInt32Ty(), types, false)), arguments);
  }

  /// An image's handle means nothing outside its launch.
  static void check_captures(Value* block) {
    const auto* literal = dyn_cast<AllocaInst>(getUnderlyingObject(block));
    for (Type* field : literal ? literal->getAllocatedType()->subtypes() : ArrayRef<Type*>()) {
      if (field->isTargetExtTy() && field->getTargetExtName() == "spirv.Image")
        throw cruller::Error("a block that is enqueued cannot capture an image");
    }
  }

  Function& start_kernel(const Twine& name, ArrayRef<Type*> parameters) {
    Function& kernel = *Function::Create(FunctionType::get(builder_.getVoidTy(), parameters, false),
                                         GlobalValue::ExternalLinkage, name, module_);
    kernel.setCallingConv(CallingConv::SPIR_KERNEL);
    kernel.addFnAttr("uniform-work-group-size", "false");
    kernel.setConvergent();
    builder_.SetInsertPoint(BasicBlock::Create(module_.getContext(), "", &kernel));
    builder_.SetCurrentDebugLocation({});
    return kernel;
  }

  /// Clang's kernel takes the block by a generic pointer, which no host can give.
  Function& block_kernel(Value* operand) {
    auto* body = dyn_cast<Function>(operand->stripPointerCasts());
    if (!body || body->arg_empty()) throw cruller::Error("enqueue_kernel needs a block that is known when compiling");
    Function*& kernel = kernels_[body];
    if (kernel) return *kernel;
    SmallVector<Type*> parameters(body->getFunctionType()->params());
    parameters[0] = builder_.getPtrTy(global_space);
    kernel = &start_kernel(concat(hidden_prefix, "block_", kernels_.size()), parameters);
    SmallVector<Value*> arguments(make_pointer_range(kernel->args()));
    arguments[0] = builder_.CreateAddrSpaceCast(arguments[0], body->getArg(0)->getType());
    body->setCallingConv(CallingConv::SPIR_FUNC);
    builder_.CreateCall(body, arguments)->setCallingConv(CallingConv::SPIR_FUNC);
    builder_.CreateRetVoid();
    return *kernel;
  }

  Module& module_;
  ProgramBinary& binary_;
  IRBuilder<> builder_;
  DenseMap<Function*, Function*> kernels_;
};

}  // namespace

bool uses_device_enqueue(const Module& module) {
  return any_of(module, [](const Function& function) { return makes_request(function) || is_block_query(function); });
}

void lower_device_enqueue(Module& module, ProgramBinary& binary) {
  if (!uses_device_enqueue(module)) return;
  SmallVector<CallInst*> calls;
  SetVector<Function*> requesting;
  for (Function& function : module) {
    const bool queries = is_block_query(function), requests = makes_request(function);
    if (!queries && !requests) continue;
    for (User* user : function.users()) {
      auto* call = cast<CallInst>(user);
      if (requests) requesting.insert(call->getFunction());
      if (queries || is_enqueue(function)) calls.push_back(call);
    }
  }

  EnqueueLowering lowering(module, binary);
  for (CallInst* call : calls) {
    const StringRef name = call->getCalledFunction()->getName();
    call->replaceAllUsesWith(name.starts_with("__get_")
                                 ? lowering.query(*call, name)
                                 : lowering.enqueue(*call, name.contains("events"), name.contains("varargs")));
    call->eraseFromParent();
  }
  if (any_of(module,
             [](Function& function) { return base_name(function.getName()) == "capture_event_profiling_info"; }))
    lowering.add_times_kernel();
  lowering.add_variable("__cruller_last_event", 1);

  for (size_t i = 0; i < requesting.size(); ++i) {
    for (User* user : requesting[i]->users()) {
      if (auto* call = dyn_cast<CallInst>(user)) requesting.insert(call->getFunction());
    }
  }
  binary.kernels = describe_kernels(module);
  for (KernelInfo& kernel : binary.kernels) kernel.uses_printf = requesting.contains(module.getFunction(kernel.name));
}

}  // namespace cruller::jit
