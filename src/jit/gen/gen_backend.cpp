// Gen's pipeline, as far as the code generator. docs/compiler.md describes each pass.
#include "jit/gen/gen_backend.h"

#include <llvm/Transforms/Utils/Local.h>

#include "gen/generation.h"
#include "jit/gen/lowering.h"
#include "jit/ir/stock.h"
#include "jit/passes/shared.h"
#include "jit/passes/space_queries.h"

namespace cruller::jit {
namespace {

constexpr std::string_view gen_layers[] = {"gen", "math", "common"};

bool is_gen_native(std::string_view name) { return gen::find_primitive(name) || is_space_query(name); }

void prepare_for_gen(llvm::Module& module, ProgramBinary& binary) {
  // Pointers keep their 64 bits in memory, but offsets have 32, so the optimiser narrows what computes them.
  module.setDataLayout((module.getDataLayoutStr().empty() ? "e" : module.getDataLayoutStr()) +
                       "-p:64:64:64:32-p1:64:64:64:32-p2:64:64:64:32-p3:64:64:64:32-p4:64:64:64:32-n8:16:32");
  for (llvm::Function& function : module) describe_primitive(function);
  for (const KernelInfo& info : binary.kernels) resolve_launch_facts(*module.getFunction(info.name), info);
}

/// There are no calls, so the library's slow paths are inlined too.
void inline_double_routines(Job& job) {
  if (call_double_routines(job.module)) {
    link_library(job);
    for (llvm::Function& function : job.module) describe_primitive(function);
  }
  for (llvm::Function& function : job.module) function.removeFnAttr(llvm::Attribute::NoInline);
  inline_all(job.module);
}

void lower_generic(llvm::Function& kernel, KernelInfo& info) {
  lower_generic_pointers(kernel, info.private_memory_size);
}

void suit_branches(llvm::Function& kernel, KernelInfo&, Job& job) {
  llvm::removeUnreachableBlocks(kernel);
  if (gen::find_generation(job.target.name)->has_goto) return split_latch_exits(kernel);
  run_passes(kernel, {Stock::unify_loop_exits, Stock::structurise, Stock::instsimplify});
}

constexpr std::array gen_first_passes = {Pass{"sub-group-users", on_module<mark_sub_group_users>}};
constexpr std::array gen_launch_passes = {Pass{"launch-facts", on_module<prepare_for_gen>}.ending("linked")};

constexpr std::array gen_lowering_passes = {
    Pass{"double-routines", on_module<inline_double_routines>},
    Pass{"lay-out-data", on_module<lay_out_data>},
    Pass{"unroll-arrays", on_kernels<unroll_array_loops>}.optional(),
    Pass{"choose-images", on_kernels<choose_images>},
    Pass{"inputs", on_kernels<lower_arguments>},
    Pass{"expand-transfers", on_kernels<expand_transfers>},
    Pass{"llvm-sroa", on_kernels<stock<Stock::sroa>>},
    Pass{"place-variables", on_kernels<place_variables>},
    Pass{"fence-atomics", on_kernels<fence_atomics>},
    Pass{"generic-pointers", on_kernels<lower_generic>},
    Pass{"wide-atomics", on_kernels<lower_wide_atomics>},
    Pass{"split-accesses", on_kernels<split_accesses>},
    Pass{"llvm-scalarise", on_kernels<stock<Stock::scalarise>>},
    Pass{"expand-operations", on_kernels<expand_operations>},
    Pass{"llvm-lower-switches", on_kernels<stock<Stock::early_cse, Stock::lower_switch>>},
    Pass{"unify-exits", on_kernels<unify_exits>},
    Pass{"llvm-structure", on_kernels<stock<Stock::fix_irreducible, Stock::loop_simplify>>},
    Pass{"merge-accesses", on_kernels<merge_accesses>},
    Pass{"llvm-tidy", on_kernels<stock<Stock::early_cse, Stock::licm, Stock::early_cse, Stock::adce>>},
    Pass{"branches", on_kernels<suit_branches>},
    Pass{"llvm-close-loops", on_kernels<stock<Stock::loop_simplify, Stock::lcssa>>}.ending("lowered"),
    Pass{"machine-code", on_kernels<write_gen_code>},
};

constexpr auto gen_passes =
    in_order(gen_first_passes, language_passes, gen_launch_passes, optimising_passes, gen_lowering_passes);

}  // namespace

const Backend gen_backend = {gen_layers, is_gen_native, gen_passes};

}  // namespace cruller::jit
