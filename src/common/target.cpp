#include "common/target.h"

#include <algorithm>
#include <string>

#include "common/error.h"
#include "common/text.h"

namespace cruller {
namespace {

constexpr std::string_view with_doubles[] = {
    "cl_khr_fp64",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
    "__opencl_c_fp64",
    "__opencl_c_read_write_images",
};
/// These need to know which lanes of a sub-group are active, or to move blocks among them.
constexpr std::string_view with_lanes[] = {
    "cl_intel_media_block_io",          "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce", "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",          "cl_khr_subgroup_shuffle_relative",
};
/// The rest of OpenCL C 2.0. A block keeps its pointers, so memory must not move between launches.
constexpr std::string_view with_enqueue[] = {"__opencl_c_atomic_scope_all_devices", "__opencl_c_device_enqueue"};

/// What every target has, and `more`.
std::vector<std::string_view> language_with(std::initializer_list<std::span<const std::string_view>> more) {
  std::vector<std::string_view> names = {
      "cl_ext_float_atomics",
      "cl_intel_required_subgroup_size",
      "cl_intel_subgroups",
      "cl_intel_subgroups_short",
      "cl_khr_3d_image_writes",
      "cl_khr_byte_addressable_store",
      "cl_khr_depth_images",
      "cl_khr_extended_bit_ops",
      "cl_khr_fp16",
      "cl_khr_global_int32_base_atomics",
      "cl_khr_global_int32_extended_atomics",
      "cl_khr_il_program",
      "cl_khr_integer_dot_product",
      "cl_khr_local_int32_base_atomics",
      "cl_khr_local_int32_extended_atomics",
      "cl_khr_spir",
      "cl_khr_subgroup_extended_types",
      "__opencl_c_3d_image_writes",
      "__opencl_c_atomic_order_acq_rel",
      "__opencl_c_atomic_order_seq_cst",
      "__opencl_c_atomic_scope_device",
      "__opencl_c_ext_fp32_global_atomic_add",
      "__opencl_c_ext_fp32_global_atomic_min_max",
      "__opencl_c_ext_fp32_local_atomic_add",
      "__opencl_c_ext_fp32_local_atomic_min_max",
      "__opencl_c_generic_address_space",
      "__opencl_c_images",
      "__opencl_c_int64",
      "__opencl_c_integer_dot_product_input_4x8bit",
      "__opencl_c_integer_dot_product_input_4x8bit_packed",
      "__opencl_c_pipes",
      "__opencl_c_program_scope_global_variables",
      "__opencl_c_subgroups",
      "__opencl_c_work_group_collective_functions",
  };
  for (const auto& group : more) names.insert(names.end(), group.begin(), group.end());
  return names;
}

}  // namespace

bool Target::has(Feature feature) const {
  return feature == Feature::none || std::ranges::find(features, feature) != features.end();
}

bool Target::has(std::string_view extension_or_feature) const {
  return std::ranges::find(language, extension_or_feature) != language.end();
}

std::span<const Target> all_targets() {
  // Never destroyed: a host may still build programs from its own exit handlers.
  static const auto& targets = *[] {
    const auto cpu = language_with({with_doubles, with_lanes, with_enqueue});
    const auto gen7 = language_with({with_lanes});
    const auto gen8 = language_with({with_doubles, with_lanes, with_enqueue});
    const auto ptx = language_with({with_doubles});
    using enum Feature;
    const std::vector avx2 = {fused_multiply_add, gathers, masked_words, word_permutations};
    const std::vector avx512 = {fused_multiply_add, gathers, masked_words, word_permutations, mask_registers};
    const std::vector armv8 = {fused_multiply_add, neon};
    const std::vector armv8_2 = {fused_multiply_add, neon, byte_dots, half_arithmetic};
    const std::vector fused = {fused_multiply_add};
    const std::vector ampere = {fused_multiply_add, warp_reductions, long_parameters};
    const std::vector hopper = {fused_multiply_add, warp_reductions, long_parameters, halfword_extremes, early_start};
    // Each instruction set's targets are in the order of their levels.
    return new std::vector<Target>{
        {"x86-64-v2", Family::cpu, "x86-64", 2, 16, {}, "", cpu},
        {"x86-64-v3", Family::cpu, "x86-64", 3, 32, avx2, "x86-64-v2", cpu},
        {"x86-64-v4", Family::cpu, "x86-64", 4, 64, avx512, "x86-64-v3", cpu},
        {"aarch64", Family::cpu, "arm64", 80, 16, armv8, "", cpu},                // Cortex-A53 and A72.
        {"aarch64-v8.2", Family::cpu, "arm64", 82, 16, armv8_2, "aarch64", cpu},  // Cortex-A55 and A76.
        {"gen7", Family::gen, "gen", 70, 0, fused, "", gen7},                     // Ivy Bridge and Bay Trail.
        {"gen7.5", Family::gen, "gen", 75, 0, fused, "", gen7},                   // Haswell.
        {"gen8", Family::gen, "gen", 80, 0, fused, "", gen8},                     // Broadwell and Braswell.
        {"gen9", Family::gen, "gen", 90, 0, fused, "", gen8},        // Skylake to Coffee Lake, Apollo and Gemini Lake.
        {"sm_50", Family::ptx, "ptx", 50, 0, fused, "", ptx},        // Maxwell to Turing.
        {"sm_80", Family::ptx, "ptx", 80, 0, ampere, "sm_50", ptx},  // Ampere and Ada.
        {"sm_90", Family::ptx, "ptx", 90, 0, hopper, "sm_80", ptx},  // Hopper and later.
    };
  }();
  return targets;
}

std::vector<const Target*> targets_that_run_on(const Target& target) {
  std::vector<const Target*> found = {&target};
  while (!found.back()->stands_in_for.empty()) found.push_back(&find_target(found.back()->stands_in_for));
  return found;
}

const Target* best_target(std::string_view instruction_set, unsigned level) {
  const Target* best = nullptr;
  for (const Target& target : all_targets()) {
    if (target.instruction_set == instruction_set && target.level <= level) best = &target;
  }
  return best;
}

const Target& find_target(std::string_view name) {
  const auto found = std::ranges::find(all_targets(), name, &Target::name);
  if (found != all_targets().end()) return *found;
  throw Error("unknown target '", name, "'; the targets are ",
              join(all_targets(), ", ", [](const Target& target) { return target.name; }));
}

}  // namespace cruller
