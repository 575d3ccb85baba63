#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace cruller {

enum class Family { cpu, gen, ptx };

inline std::string_view family_name(Family family) {
  return family == Family::cpu ? "cpu" : family == Family::gen ? "gen" : "cuda";
}

/// A class of device that one binary serves. The compiler defines macros, and a device answers queries, from the
/// same entry.
struct Target {
  std::string_view name;
  Family family;
  /// The OpenCL C extensions (`cl_*`) and features (`__opencl_c_*`) that work on it.
  std::vector<std::string_view> language;

  bool has(std::string_view extension_or_feature) const;
};

std::span<const Target> all_targets();
/// The targets whose binaries run on a device of this one: itself, and then any older, the best first.
std::vector<const Target*> targets_that_run_on(const Target& target);
/// Throws Error, listing the known names, if there is no such target.
const Target& find_target(std::string_view name);

}  // namespace cruller
