#include "jit/ptx/ptx_backend.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "common/serial.h"
#include "jit/passes/address_spaces.h"
#include "jit/passes/generate_code.h"
#include "jit/passes/image_classes.h"
#include "jit/passes/item_function.h"
#include "jit/passes/optimise.h"
#include "jit/passes/space_queries.h"
#include "jit/ptx/entries.h"
#include "jit/ptx/generic_spaces.h"
#include "jit/ptx/instructions.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr std::string_view ptx_layers[] = {"ptx", "images", "math", "common"};
constexpr std::string_view group_scratch_name = "__cruller_ptx_group_scratch",
                           has_reduce_name = "__cruller_ptx_has_reduce";

bool is_native_to_ptx(std::string_view name) {
  return is_item_query(name) || is_space_query(name) || is_ptx_primitive(name) || name == "__cruller_image_class" ||
         name == group_scratch_name || name == has_reduce_name || name == "__cruller_has_fma";
}

TargetMachine& ptx_machine(const Target& target) {
  // The oldest version of PTX that each needs, so that old drivers take it.
  const char* version = target.name == "sm_90" ? "+ptx80" : target.name == "sm_80" ? "+ptx70" : "+ptx63";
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

    specialise_for_images(make_item_function(*module.getFunction(kernel.name), kernel),
                          {ImageClass::r8, ImageClass::rgba8, ImageClass::usual});
  }
  replace_calls(module, "__cruller_has_fma", ConstantInt::getTrue(module.getContext()));
  replace_calls(module, has_reduce_name, ConstantInt::getBool(module.getContext(), target.name >= "sm_80"));
  replace_calls(module, group_scratch_name, &shared_memory(module));
  for (Function& function : module) {
    if (function.isIntrinsic()) continue;
    function.setCallingConv(CallingConv::C);
    function.setConvergent();
    for (User* user : function.users()) cast<CallInst>(user)->setCallingConv(CallingConv::C);
  }
}

bool needs_its_group(Function& item, const KernelInfo& kernel) {
  auto waits = [](Instruction& instruction) {
    return any_of(std::array{"barrier", "__cruller_ptx_shuffle", "__cruller_ptx_butterfly", "__cruller_ptx_reduce_add",
                             "__cruller_ptx_reduce_min", "__cruller_ptx_reduce_max"},
                  [&](const char* name) { return is_call_to(instruction, name); });
  };
  return knows_its_group(item, kernel) || any_of(instructions(item), waits);
}

/// The GPU starts blocks more slowly than it runs short ones, so a thread of a short kernel takes several work-items.
uint32_t items_per_thread(Function& item) {
  constexpr unsigned longest = 250;
  return item.getInstructionCount() <= longest && !has_cycle(item) ? 4 : 1;
}

ptx::KernelCode build_entries(Module& module, KernelInfo& kernel, size_t number) {
  Function& general = *module.getFunction(kernel.name);
  auto versions = image_specialisations(general);
  versions.emplace_back(&general, ImageClass::any);
  ptx::KernelCode code{!needs_its_group(general, kernel), {}};
  for (Instruction& instruction : general.getEntryBlock()) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction))
      kernel.private_memory_size += variable->getAllocationSize(module.getDataLayout()).value_or(TypeSize::getZero());
  }
  for (const auto& [item, images] : versions) {
    run_passes(*item, {Stock::scalarise, Stock::instcombine});
    const uint32_t several = code.ignores_groups ? items_per_thread(*item) : 1;
    for (uint32_t count : {several, 1U}) {
      // PTX has one name space for entries, its own keywords and its instructions.
      code.entries.push_back({concat("k", number, "_", code.entries.size(), "_", kernel.name), images, count});
      Function& entry = build_ptx_entry(*item, kernel, code.ignores_groups, code.entries.back());
      run_passes(entry, {Stock::sroa, Stock::early_cse, Stock::instcombine, Stock::simplify_cfg});
      if (count == 1) break;
    }
    item->eraseFromParent();
  }
  return code;
}

void emit_ptx(Module& module, const Target& target, const CodeOptions& options, ProgramBinary& binary, Report& report) {
  TargetMachine& machine = ptx_machine(target);
  for (auto [number, kernel] : enumerate(binary.kernels))
    kernel.device_data = encode(build_entries(module, kernel, number));
  for (Function& function : module) select_ptx_instructions(function);
  binary.global_variable_size = keep_used_globals(module, [](const GlobalObject& object) {
    return isa<Function>(object) && object.hasExternalLinkage() && !object.isDeclaration();
  });
  use_ptx_address_spaces(module);
  // PTX allows fewer characters in a name than LLVM does.
  for (auto [number, object] : enumerate(module.global_objects())) {
    if (object.hasLocalLinkage()) object.setName(concat("cruller_", number));
  }
  show_stage("lowered", module, options, report);
  check_module(module);
  binary.code = generate_code(module, machine, CodeForm::assembly);
  if (options.emit == "asm") report.emitted = binary.code;
}

}  // namespace

const Backend ptx_backend = {ptx_layers, is_native_to_ptx, prepare_for_ptx, emit_ptx};

}  // namespace cruller::jit
