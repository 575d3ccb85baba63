#include "common/target.h"

#include <algorithm>
#include <string>

#include "common/error.h"
#include "common/text.h"

namespace cruller {
namespace {

/// What every target has, and `more`.
std::vector<std::string_view> language_with(std::initializer_list<std::string_view> more) {
  std::vector<std::string_view> names = {
      "cl_intel_required_subgroup_size",
      "cl_intel_subgroups",
      "cl_intel_subgroups_short",
      "cl_khr_3d_image_writes",
      "cl_khr_byte_addressable_store",
      "cl_khr_fp16",
      "cl_khr_global_int32_base_atomics",
      "cl_khr_global_int32_extended_atomics",
      "cl_khr_il_program",
      "cl_khr_local_int32_base_atomics",
      "cl_khr_local_int32_extended_atomics",
      "cl_khr_subgroup_extended_types",
      "__opencl_c_3d_image_writes",
      "__opencl_c_atomic_order_acq_rel",
      "__opencl_c_atomic_order_seq_cst",
      "__opencl_c_atomic_scope_device",
      "__opencl_c_generic_address_space",
      "__opencl_c_images",
      "__opencl_c_int64",
      "__opencl_c_pipes",
      "__opencl_c_program_scope_global_variables",
      "__opencl_c_subgroups",
      "__opencl_c_work_group_collective_functions",
  };
  names.insert(names.end(), more);
  return names;
}

}  // namespace

bool Target::has(std::string_view extension_or_feature) const {
  return std::ranges::find(language, extension_or_feature) != language.end();
}

std::span<const Target> all_targets() {
  // Never destroyed: a host may still build programs from its own exit handlers.
  static const auto& targets = *[] {
    const auto cpu = language_with({
        "cl_intel_media_block_io",
        "cl_khr_depth_images",
        "cl_khr_fp64",
        "cl_khr_int64_base_atomics",
        "cl_khr_int64_extended_atomics",
        "__opencl_c_atomic_scope_all_devices",
        "__opencl_c_fp64",
        "__opencl_c_read_write_images",
    });
    const auto gen7 = language_with({"cl_intel_media_block_io", "cl_khr_depth_images"});
    const auto gen8 =
        language_with({"cl_intel_media_block_io", "cl_khr_depth_images", "cl_khr_fp64", "cl_khr_int64_base_atomics",
                       "cl_khr_int64_extended_atomics", "__opencl_c_fp64", "__opencl_c_read_write_images"});
    const auto ptx =
        language_with({"cl_khr_depth_images", "cl_khr_fp64", "cl_khr_int64_base_atomics",
                       "cl_khr_int64_extended_atomics", "__opencl_c_fp64", "__opencl_c_read_write_images"});
    return new std::vector<Target>{
        {"x86-64-v2", Family::cpu, cpu}, {"x86-64-v3", Family::cpu, cpu},
        {"x86-64-v4", Family::cpu, cpu}, {"gen7", Family::gen, gen7},  // Ivy Bridge and Bay Trail.
        {"gen7.5", Family::gen, gen7},                                 // Haswell.
        {"gen8", Family::gen, gen8},                                   // Broadwell and Braswell.
        {"gen9", Family::gen, gen8},  // Skylake to Coffee Lake, Apollo Lake and Gemini Lake.
        {"sm_50", Family::ptx, ptx},  // Maxwell to Turing.
        {"sm_80", Family::ptx, ptx},  // Ampere and Ada.
        {"sm_90", Family::ptx, ptx},  // Hopper and later.
    };
  }();
  return targets;
}

std::vector<const Target*> targets_that_run_on(const Target& target) {
  std::vector<const Target*> found;
  for (const Target& other : all_targets()) {
    if (other.family == target.family && target.family != Family::gen && other.name < target.name)
      found.insert(found.begin(), &other);
  }
  found.insert(found.begin(), &target);
  return found;
}

const Target& find_target(std::string_view name) {
  const auto found = std::ranges::find(all_targets(), name, &Target::name);
  if (found != all_targets().end()) return *found;
  throw Error("unknown target '", name, "'; the targets are ",
              join(all_targets(), ", ", [](const Target& target) { return target.name; }));
}

}  // namespace cruller
