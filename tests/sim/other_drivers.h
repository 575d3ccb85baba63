// Runs drivers that we did not write, and our own beside them, with the simulator preloaded.
#pragma once

#include <catch2/catch.hpp>

#include "support/process.h"

namespace cruller::test {

inline const std::string intel_driver = "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so";
inline const std::string mesa_driver = "/usr/share/vulkan/icd.d/intel_hasvk_icd.x86_64.json";

inline Launching preloaded(const std::string& chip, const TempDir& folder) {
  return {.environment = {{"LD_PRELOAD", build_dir() / "libcruller-i915-sim.so"},
                          {"CRULLER_SIM_CHIP", chip},
                          {"CRULLER_SIM_TRACE", folder.write("trace", "")},
                          {"XDG_CACHE_HOME", folder.path()}},
          .folder = folder.path()};
}

/// Leaves the workload's outputs in the folder's file `outputs`, and returns the launch's trace.
inline std::string launch_with(const std::string& driver, const std::string& chip, const std::string& workload,
                               const TempDir& folder) {
  Launching how = preloaded(chip, folder);
  how.environment["OCL_ICD_VENDORS"] = folder.write("vendors/only.icd", driver).parent_path();
  how.environment["CRULLER_DEVICE"] = "gen";
  const Ended ended =
      run_program({build_dir() / "tests/sim/sim_opencl_host", folder.write("run.cl", workload), "outputs"}, how);
  INFO(ended.err);
  REQUIRE(ended.status == 0);
  return ended.out;
}

/// Returns the file of SPIR-V. The body sees the bindings that vulkan_host_main.cpp describes.
inline std::string compile_shader(const std::string& name, const std::string& body, const TempDir& folder) {
  const std::string source = R"(#version 450
    layout(local_size_x = 64) in;
    layout(binding = 0) readonly buffer Input { uint src[]; };
    layout(binding = 1) buffer Output { uint dst[]; };
    layout(binding = 2, rgba8) uniform writeonly image2D image;
    layout(binding = 3) uniform sampler2D sampled;
    layout(push_constant) uniform Pass { uint pass; };
    shared uint tile[64];
    void main() { uint i = gl_GlobalInvocationID.x, me = gl_LocalInvocationID.x, x = src[i];)" +
                             body + "}";
  const std::string spirv = folder.path() / (name + ".spv");
  const Ended ended =
      run_program({"/usr/bin/glslangValidator", "-V", folder.write(name + ".comp", source), "-o", spirv});
  INFO(ended.out);
  REQUIRE(ended.status == 0);
  return spirv;
}

/// Runs 1024 invocations of each. Returns the trace.
inline std::string dispatch_with_mesa(const std::string& chip, std::vector<std::string> shaders,
                                      const TempDir& folder) {
  Launching how = preloaded(chip, folder);
  how.environment["VK_ICD_FILENAMES"] = mesa_driver;
  how.environment["INTEL_DEBUG"] = "noccs";  // Compression is set up by a draw, and the simulator has no 3D pipeline.
  shaders.insert(shaders.begin(), {build_dir() / "tests/sim/sim_vulkan_host", "16"});
  const Ended ended = run_program(shaders, how);
  INFO(ended.err);
  REQUIRE(ended.status == 0);
  return read_file(folder.path() / "trace");
}

}  // namespace cruller::test
