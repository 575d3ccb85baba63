#include "jit/ptx/ptx_backend.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "common/serial.h"
#include "jit/passes/generate_code.h"
#include "jit/passes/item_function.h"
#include "jit/passes/space_queries.h"
#include "jit/ptx/entries.h"
#include "jit/ptx/generic_spaces.h"
#include "jit/ptx/instructions.h"
#include "jit/ptx/llvm_faults.h"
#include "jit/ptx/textures.h"
#include "jit/ptx/versions.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr std::string_view ptx_layers[] = {"ptx", "images", "math", "common"};
constexpr std::string_view group_scratch_name = "__cruller_ptx_group_scratch",
                           has_reduce_name = "__cruller_ptx_has_reduce";

bool is_native_to_ptx(std::string_view name) {
  return is_item_query(name) || is_space_query(name) || is_ptx_primitive(name) || is_texture_primitive(name) ||
         name == "__cruller_image_class" || name == group_scratch_name || name == has_reduce_name ||
         name == "__cruller_has_fma";
}

/// PTX has allowed more than 4 KiB since version 8.1, from `sm_70` (PTX ISA, "Kernel and Function Directives: .entry").
bool has_long_parameters(const Function& function) {
  if (function.isDeclaration()) return false;
  const DataLayout& layout = function.getDataLayout();
  uint64_t size = 0;
  for (const Argument& argument : function.args()) {
    Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    size = alignTo(size, layout.getValueOrABITypeAlignment(argument.getParamAlign(), type)) +
           layout.getTypeAllocSize(type);
  }
  return size > 4096;
}

TargetMachine& ptx_machine(const Target& target, bool long_parameters = false) {
  // The oldest version of PTX that will do, so that old drivers take it.
  const char* version = target.name == "sm_50"   ? "+ptx63"
                        : long_parameters        ? "+ptx81"
                        : target.name == "sm_90" ? "+ptx80"
                                                 : "+ptx70";
  return target_machine("nvptx64-nvidia-cuda", target.name, version, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
}

void prepare_for_ptx(Module& module, const Target& target, ProgramBinary& binary) {
  TargetMachine& machine = ptx_machine(target);
  module.setTargetTriple(machine.getTargetTriple().str());
  module.setDataLayout(machine.createDataLayout());
  for (KernelInfo& kernel : binary.kernels) {
    if (kernel.required_sub_group_size != 0 && kernel.required_sub_group_size != ptx::warp_size) {
      throw cruller::Error("the kernel ", kernel.name, " asks for sub-groups of ", kernel.required_sub_group_size,
                           ", but this device has only ", ptx::warp_size);
    }
    kernel.simd_width = kernel.sub_group_size = ptx::warp_size;
    copy_for_images(make_item_function(*module.getFunction(kernel.name), kernel));
  }
  replace_calls(module, "__cruller_has_fma", ConstantInt::getTrue(module.getContext()));
  replace_calls(module, has_reduce_name, ConstantInt::getBool(module.getContext(), target.name >= "sm_80"));
  replace_calls(module, group_scratch_name, &shared_memory(module));
  select_ptx_primitives(module);
  for (Function& function : module) {
    if (function.isIntrinsic()) continue;
    function.setCallingConv(CallingConv::C);

    for (User* user : function.users()) cast<CallInst>(user)->setCallingConv(CallingConv::C);
  }
}

uint64_t private_memory_size(Function& item) {
  uint64_t size = 0;
  for (Instruction& instruction : item.getEntryBlock()) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction))
      size += variable->getAllocationSize(item.getDataLayout()).value_or(TypeSize::getZero());
  }
  return size;
}

void emit_ptx(Module& module, const Target& target, const CodeOptions& options, ProgramBinary& binary, Report& report) {
  for (auto [number, kernel] : enumerate(binary.kernels)) {
    Function& item = *module.getFunction(kernel.name);
    kernel.private_memory_size = private_memory_size(item);
    kernel.device_data = encode(build_ptx_versions(item, kernel, number, target, options));
  }
  for (Function& function : module) {
    select_texture_reads(function);
    select_ptx_instructions(function);
  }
  binary.global_variable_size = keep_used_globals(module, [](const GlobalObject& object) {
    return isa<Function>(object) && object.hasExternalLinkage() && !object.isDeclaration();
  });
  use_ptx_address_spaces(module);
  // PTX allows fewer characters in a name than LLVM does.
  for (auto [number, object] : enumerate(module.global_objects())) {
    if (object.hasLocalLinkage()) object.setName(concat("cruller_", number));
  }
  for (Function& function : module) avoid_nvptx_faults(function);
  show_stage("lowered", module, options, report);
  check_module(module);
  binary.code = generate_code(module, ptx_machine(target, any_of(module, has_long_parameters)), CodeForm::assembly);
  if (options.emit == "asm") report.emitted = binary.code;
}

}  // namespace

const Backend ptx_backend = {ptx_layers, is_native_to_ptx, prepare_for_ptx, emit_ptx};

}  // namespace cruller::jit
