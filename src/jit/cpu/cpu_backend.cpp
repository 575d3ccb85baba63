#include "jit/cpu/cpu_backend.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "common/serial.h"
#include "jit/cpu/accesses.h"
#include "jit/cpu/flat_link.h"
#include "jit/cpu/isa.h"
#include "jit/cpu/llvm_faults.h"
#include "jit/cpu/plan.h"
#include "jit/cpu/sub_groups.h"
#include "jit/library/names.h"
#include "jit/passes/address_spaces.h"
#include "jit/passes/generate_code.h"
#include "jit/passes/image_classes.h"
#include "jit/passes/item_function.h"
#include "jit/passes/optimise.h"
#include "jit/passes/space_queries.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr std::string_view cpu_layers[] = {"cpu", "images", "math", "common"};

bool is_native_to_cpu(std::string_view name) {
  constexpr std::string_view names[] = {"barrier", "__cruller_group_reduce", "__cruller_group_scan",
                                        "__cruller_image_class", "__cruller_has_fma"};
  return is_contained(names, name) || is_item_query(name) || is_space_query(name) || is_sub_group_primitive(name);
}

TargetMachine& cpu_machine(const Target& target) {
  // LLVM would split a gather into branches and scalar loads, and a wide load that may be unaligned into two.
  const char* features =
      Isa(target).has_avx2()
          ? "-prefer-256-bit,+fast-gather,+fast-variable-crosslane-shuffle,+fast-variable-perlane-shuffle"
          : "-slow-unaligned-mem-16";
  return target_machine("x86_64-unknown-linux-gnu", target.name, features, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  });
}

void prepare_for_cpu(Module& module, const Target& target, ProgramBinary& binary) {
  TargetMachine& machine = cpu_machine(target);
  module.setTargetTriple(machine.getTargetTriple().str());
  module.setDataLayout(machine.createDataLayout());
  replace_calls(module, "__cruller_has_fma", ConstantInt::getBool(module.getContext(), Isa(target).has_avx2()));
  for (KernelInfo& kernel : binary.kernels) {
    answer_space_queries(*module.getFunction(kernel.name));
    Function& item = make_item_function(*module.getFunction(kernel.name), kernel);
    prepare_sub_groups(item, kernel);
    specialise_for_images(item, image_classes_worth_code(item));
  }
  for (Function& function : module) {
    if (function.isIntrinsic()) continue;
    function.setCallingConv(CallingConv::C);
    for (const char* name : {"frame-pointer", "no-builtins", "denormal-fp-math", "denormal-fp-math-f32"})
      function.removeFnAttr(name);
    if (base_name(function.getName()) == "barrier") function.addFnAttr(Attribute::NoDuplicate);
    for (User* user : function.users()) cast<CallInst>(user)->setCallingConv(CallingConv::C);
  }
}

void emit_for_cpu(Module& module, const Target& target, const CodeOptions& options, ProgramBinary& binary,
                  Report& report) {
  TargetMachine& machine = cpu_machine(target);
  std::vector<cpu::KernelCode> codes(binary.kernels.size());
  std::vector<std::string> entries;
  for (auto [kernel, code] : zip(binary.kernels, codes)) {
    const KernelPlan plan = plan_kernel(*module.getFunction(kernel.name), target, options, kernel, code, report);
    entries.push_back(build_driver(module, kernel, plan).getName().str());
  }
  binary.global_variable_size =
      keep_used_globals(module, [&](const GlobalObject& object) { return is_contained(entries, object.getName()); });
  show_stage("widened", module, options, report);
  check_module(module);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setDoesNotThrow();
    // LLVM does not realign a stack for spills alone, and then they straddle cache lines.
    if (const Isa isa(target); isa.has_avx2())
      function.addFnAttr(Attribute::getWithStackAlignment(module.getContext(), Align(isa.register_bytes)));
    relax_accesses(function);
    separate_address_spaces(function);
    // Not instcombine, which would undo the shuffles and masks that the vectoriser chose for x86.
    using enum Stock;
    run_passes(function, {sroa, early_cse, adce, simplify_cfg, instsimplify, licm, early_cse, simplify_cfg}, &machine);
    avoid_llvm_faults(function);
  }
  show_stage("vectorised", module, options, report);
  if (options.emit == "asm") report.emitted = generate_code(*CloneModule(module), machine, CodeForm::assembly);

  const LinkedImage linked = link_flat(generate_code(module, machine, CodeForm::elf_object));
  binary.code = encode(linked.image);
  for (auto [kernel, code, entry] : zip(binary.kernels, codes, entries)) {
    code.entry = linked.symbols.at(entry);
    kernel.device_data = encode(code);
  }
}

ProgramBinary join_for_cpu(std::span<const ProgramBinary> parts) {
  ProgramBinary whole = parts.front();
  whole.kernels.clear();
  cpu::CodeImage image;
  for (const ProgramBinary& part : parts) {
    const uint64_t place = append_image(image, decode<cpu::CodeImage>(part.code, "a part's code"));
    for (KernelInfo kernel : part.kernels) {
      auto code = decode<cpu::KernelCode>(kernel.device_data, "a kernel");
      code.entry += place;
      kernel.device_data = encode(code);
      whole.kernels.push_back(std::move(kernel));
    }
  }
  whole.code = encode(image);
  return whole;
}

}  // namespace

const Backend cpu_backend = {cpu_layers, is_native_to_cpu, prepare_for_cpu, emit_for_cpu, nullptr, join_for_cpu};

}  // namespace cruller::jit
