// The CPU's pipeline. docs/compiler.md describes each pass.
#include "jit/cpu/cpu_backend.h"

#include "jit/cpu/aarch64/aarch64.h"
#include "jit/cpu/aarch64/byte_sums.h"
#include "jit/cpu/aarch64/interleaving.h"
#include "jit/cpu/aarch64/masks.h"
#include "jit/cpu/aarch64/saturations.h"
#include "jit/cpu/analysis/pairs.h"
#include "jit/cpu/analysis/structure.h"
#include "jit/cpu/emit/driver.h"
#include "jit/cpu/emit/machine_code.h"
#include "jit/cpu/transform/accesses.h"
#include "jit/cpu/transform/bounded_loops.h"
#include "jit/cpu/transform/busy_items.h"
#include "jit/cpu/transform/byte_differences.h"
#include "jit/cpu/transform/column_groups.h"
#include "jit/cpu/transform/far_accesses.h"
#include "jit/cpu/transform/footprint.h"
#include "jit/cpu/transform/fuse_groups.h"
#include "jit/cpu/transform/guards.h"
#include "jit/cpu/transform/local_planes.h"
#include "jit/cpu/transform/merge_accesses.h"
#include "jit/cpu/transform/narrow_extremes.h"
#include "jit/cpu/transform/narrow_integers.h"
#include "jit/cpu/transform/plan.h"
#include "jit/cpu/transform/private_memory.h"
#include "jit/cpu/transform/regions.h"
#include "jit/cpu/transform/software_fma.h"
#include "jit/cpu/transform/sub_groups.h"
#include "jit/cpu/transform/tallies.h"
#include "jit/cpu/transform/three_vectors.h"
#include "jit/cpu/transform/vector_types.h"
#include "jit/cpu/vectorise/vectorise.h"
#include "jit/cpu/x86/x86.h"
#include "jit/ir/calls.h"
#include "jit/ir/names.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"
#include "jit/passes/image_classes.h"
#include "jit/passes/item_function.h"
#include "jit/passes/shared.h"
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

std::unique_ptr<Isa> isa_for(const Job& job) {
  if (job.target.instruction_set == "x86-64") return make_x86(job.target);
  if (job.target.instruction_set == "arm64") return make_aarch64(job.target);
  throw cruller::Error("this compiler has no code generator for ", job.target.name);
}

void make_cpu_items(Job& job) {
  make_item_functions(job, isa_for(job)->machine());
  for (Function& function : job.module) {
    if (function.isIntrinsic()) continue;
    for (const char* name : {"frame-pointer", "no-builtins", "denormal-fp-math", "denormal-fp-math-f32"})
      function.removeFnAttr(name);
    if (base_name(function.getName()) == "barrier") function.addFnAttr(Attribute::NoDuplicate);
  }
}

void copy_for_image_classes(Function& item) {
  constexpr ImageClass classes[] = {ImageClass::r8, ImageClass::rgba8, ImageClass::usual};
  specialise_for_images(item, synchronises(item) ? ArrayRef<ImageClass>() : classes);
}

void structure_packet(Function& packet) {
  if (!note(packet, Note::scalar)) make_structured(packet);
}

/// For a pass that a packet of one lane has no use for.
template <auto pass>
unsigned if_vectorised(Function& packet) {
  return note(packet, Note::scalar) ? 0 : pass(packet);
}

void vectorise_packet(Function& packet, Job& job) { vectorise(packet, *isa_for(job), job); }
void build_entries(Job& job) { build_drivers(job, *isa_for(job)); }

/// Not instcombine, which would undo the shuffles and masks that the vectoriser chose.
void tidy_entry(Function& function, Job& job) {
  using enum Stock;
  run_passes(function, {sroa, early_cse, adce, simplify_cfg, instsimplify, licm, early_cse, simplify_cfg},
             &isa_for(job)->machine());
}

void suit_code_generator(Function& function, Job& job) {
  function.setDoesNotThrow();
  isa_for(job)->suit_code_generator(function);
}

void write_cpu_code(Job& job) { write_machine_code(job, *isa_for(job)); }

constexpr std::array cpu_item_passes = {
    Pass{"space-queries", on_kernels<answer_space_queries>},
    Pass{"item-function", on_module<make_cpu_items>},
    Pass{"sub-groups", on<prepare_sub_groups, Role::item>},
    Pass{"image-classes", on<copy_for_image_classes, Role::item>}.ending("linked"),
};

constexpr std::array cpu_packet_passes = {
    Pass{"footprint", on_module<add_footprint_kernel>}.optional(),
    Pass{"split-pairs", on<split_pairs, Role::item>},
    Pass{"survey", on_module<survey_kernels>},
    Pass{"column-groups", on<turn_column_group, Role::item>}.counting("kernel whose groups are columns, run as rows"),
    Pass{"tallies", on<redirect_to_tallies, Role::item>},
    Pass{"bounded-loops", on<unroll_bounded_loops, Role::item>},
    Pass{"three-vectors", on<join_three_vectors, Role::item>},
    Pass{"vector-types", on<choose_vector_types, Role::item>},
    Pass{"fuse-groups", on<fuse_groups, Role::item>}.optional().counting(
        "kernel whose inner groups run as one, with no tile"),
    Pass{"local-planes", on<split_local_planes, Role::item>}.counting("kernel whose local vectors are kept as planes"),
    Pass{"narrow-extremes", on<narrow_extremes, Role::item, Role::fast>}.counting(
        "minimum or maximum that is taken before widening"),
    Pass{"private-memory", on<move_private_variables, Role::item>},
    Pass{"rows", on<survey_rows, Role::item>},
    Pass{"regions", on<split_at_barriers, Role::item>},
    Pass{"busy-items", on<count_busy_items, Role::item>},
    Pass{"packets", on_module<make_packets>},
    Pass{"row-walks", on<unroll_row_walks, Role::fast>}.counting("loop along a row that is unrolled"),
    Pass{"transpositions", on<mark_transposing_accesses, Role::fast>},
    Pass{"lanes", on<spread_over_lanes, Role::fast, Role::general>},
    Pass{"interior", on<assume_interior, Role::fast>}.counting(
        "check, clamp or division that is made once for all lanes"),
    Pass{"llvm-structure", on<structure_packet, Role::fast, Role::general>},
    Pass{"merge-accesses", on<if_vectorised<merge_neighbouring_accesses>, Role::fast, Role::general>}.counting(
        "run of neighbouring accesses that is made one"),
    Pass{"byte-differences", on<if_vectorised<find_byte_differences>, Role::fast, Role::general>}.counting(
        "sum of the differences of bytes"),
    Pass{"narrow-integers", on<narrow_integers, Role::fast>}.counting("expression that is computed in 16 bits"),
    Pass{"software-fma", on<expand_fused_multiply_adds, Role::none, Role::fast, Role::general>}.counting(
        "fused multiply-add that is shown to need no second rounding"),
    Pass{"vectorise", on<vectorise_packet, Role::fast, Role::general>},
    Pass{"driver", on_module<build_entries>}.ending("widened"),
    Pass{"relax-accesses", on_every_function<relax_accesses>},
    Pass{"separate-spaces", on_every_function<separate_address_spaces>},
    Pass{"llvm-tidy", on_every_function<tidy_entry>},
    Pass{"dot-products", on_every_function<use_dot_products>}.only_with(Feature::byte_dots),
    Pass{"difference-sums", on_every_function<shorten_difference_sums>}.only_with(Feature::neon),
    Pass{"saturations", on_every_function<use_saturating_instructions>}.only_with(Feature::neon),
    Pass{"interleaving", on_every_function<use_interleaving_instructions>}.only_with(Feature::neon),
    Pass{"whole-masks", on_every_function<use_whole_masks>}.only_with(Feature::neon),
    Pass{"suit-code-generator", on_every_function<suit_code_generator>}.ending("vectorised"),
    Pass{"machine-code", on_module<write_cpu_code>},
};

constexpr auto cpu_passes = in_order(language_passes, cpu_item_passes, optimising_passes, cpu_packet_passes);

}  // namespace

const Backend cpu_backend = {cpu_layers, is_native_to_cpu, cpu_passes, join_for_cpu};

}  // namespace cruller::jit
