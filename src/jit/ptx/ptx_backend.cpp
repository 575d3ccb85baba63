// NVIDIA's pipeline. docs/compiler.md describes each pass.
#include "jit/ptx/ptx_backend.h"

#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "jit/ir/calls.h"
#include "jit/ir/generate_code.h"
#include "jit/ir/notes.h"
#include "jit/passes/item_function.h"
#include "jit/passes/shared.h"
#include "jit/passes/space_queries.h"
#include "jit/ptx/byte_extremes.h"
#include "jit/ptx/byte_runs.h"
#include "jit/ptx/early_loads.h"
#include "jit/ptx/entries.h"
#include "jit/ptx/generic_spaces.h"
#include "jit/ptx/instructions.h"
#include "jit/ptx/llvm_faults.h"
#include "jit/ptx/loops.h"
#include "jit/ptx/neighbours.h"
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
  const char* version = !target.has(Feature::warp_reductions)                     ? "+ptx63"
                        : long_parameters && target.has(Feature::long_parameters) ? "+ptx81"
                        : target.has(Feature::early_start)                        ? "+ptx80"
                                                                                  : "+ptx70";
  return target_machine("nvptx64-nvidia-cuda", target.name, version, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
}

void make_ptx_items(Job& job) {
  for (KernelInfo& kernel : job.binary.kernels) {
    if (kernel.required_sub_group_size != 0 && kernel.required_sub_group_size != ptx::warp_size) {
      throw cruller::Error("the kernel ", kernel.name, " asks for sub-groups of ", kernel.required_sub_group_size,
                           ", but this device has only ", ptx::warp_size);
    }
    kernel.simd_width = kernel.sub_group_size = ptx::warp_size;
  }
  make_item_functions(job, ptx_machine(job.target));
}

void answer_primitives(Job& job) {
  Module& module = job.module;
  replace_calls(module, has_reduce_name,
                ConstantInt::getBool(module.getContext(), job.target.has(Feature::warp_reductions)));
  replace_calls(module, group_scratch_name, &shared_memory(module));
  select_ptx_primitives(module);
}

void move_to_ptx_spaces(Module& module, ProgramBinary& binary) {
  binary.global_variable_size = keep_used_globals(module, [](const GlobalObject& object) {
    return isa<Function>(object) && role_of(cast<Function>(object)) == Role::entry;
  });
  use_ptx_address_spaces(module);
}

void write_ptx(Job& job) {
  // PTX allows fewer characters in a name than LLVM does.
  for (auto [number, object] : enumerate(job.module.global_objects())) {
    if (object.hasLocalLinkage()) object.setName(concat("cruller_", number));
  }
  check_module(job.module);
  TargetMachine& machine = ptx_machine(job.target, any_of(job.module, has_long_parameters));
  job.binary.code = generate_code(job.module, machine, CodeForm::assembly);
  if (job.options.emit == "asm") job.report.emitted = job.binary.code;
}

constexpr std::array ptx_item_passes = {
    Pass{"item-function", on_module<make_ptx_items>},
    Pass{"textures", on<split_off_textures, Role::item>},
    Pass{"image-classes", on<copy_for_images, Role::item>},
    Pass{"primitives", on_module<answer_primitives>}.ending("linked"),
};

constexpr std::array ptx_entry_passes = {
    Pass{"number-textures", on_module<keep_textured_versions>},
    Pass{"byte-extremes", on<pack_byte_extremes, Role::item>}.only_with(Feature::halfword_extremes),
    Pass{"llvm-scalarise", on<stock<Stock::scalarise, Stock::instcombine>, Role::item>},
    Pass{"versions", on_module<choose_versions>},
    Pass{"unwritten-memory", on<assume_apart, Role::item>},
    Pass{"short-loops", on<unroll_short_loops, Role::item>},
    Pass{"entries", on<replace_with_entry, Role::item>},
    Pass{"llvm-simplify-entries",
         on<stock<Stock::sroa, Stock::early_cse, Stock::instcombine, Stock::simplify_cfg, Stock::infer_alignment>,
            Role::entry>},
    Pass{"unify-forms", on<unify_forms, Role::entry>},
    Pass{"relate-neighbours", on<relate_neighbours, Role::entry>},
    Pass{"llvm-merge-addresses", on<stock<Stock::early_cse>, Role::entry>},
    Pass{"hoist-loads", on<hoist_loads, Role::entry>},
    Pass{"llvm-merge-loads", on<stock<Stock::early_cse>, Role::entry>},
    Pass{"byte-runs", on<load_byte_runs_as_words, Role::entry>},
    Pass{"llvm-tidy", on<stock<Stock::instsimplify, Stock::adce>, Role::entry>},
    Pass{"early-start", on<allow_early_start, Role::entry>}.only_with(Feature::early_start),
    Pass{"texture-reads", on_every_function<select_texture_reads>},
    Pass{"instructions", on_every_function<select_ptx_instructions>},
    Pass{"generic-spaces", on_module<move_to_ptx_spaces>},
    Pass{"suit-code-generator", on_every_function<avoid_nvptx_faults>}.ending("lowered"),
    Pass{"machine-code", on_module<write_ptx>},
};

constexpr auto ptx_passes = in_order(language_passes, ptx_item_passes, optimising_passes, ptx_entry_passes);

}  // namespace

const Backend ptx_backend = {ptx_layers, is_native_to_ptx, ptx_passes};

}  // namespace cruller::jit
