#pragma once

#include <array>
#include <cstdlib>
#include <string>

#include "common/target.h"
#include "drm/simulated/simulated_node.h"
#include "support/workload.h"

namespace cruller::test {

inline constexpr std::array<const char*, 7> chip_names = {"skl", "bxt", "bdw", "chv", "hsw", "ivb", "byt"};
inline constexpr std::array<const char*, 7> chip_targets = {"gen9", "gen9", "gen8", "gen8", "gen7.5", "gen7", "gen7"};

/// A kernel's first line may be `// needs: EXTENSION`.
inline bool runs_on(std::string_view source, const char* target) {
  constexpr std::string_view mark = "// needs: ";
  return !source.starts_with(mark) ||
         find_target(target).has(source.substr(mark.size(), source.find('\n') - mark.size()));
}

/// The CPU device, which gives the expected results, and then each simulated chip.
inline const std::vector<Session>& cpu_and_chips() {
  static const auto sessions = [] {
    std::string names = "cpu";
    for (const char* chip : chip_names) names += std::string(",sim:") + chip;
    setenv("CRULLER_DEVICE", names.c_str(), 1);
    const std::vector<cl_device_id> all = devices();
    return std::vector<Session>(all.begin(), all.end());
  }();
  return sessions;
}

/// How a simulated chip's results differ from `expected`, or why it gave none. Empty if they agree.
inline std::string difference_on(size_t chip, const Workload& workload, const Workload::Outputs& expected,
                                 const std::string& options = "") {
  try {
    return workload.difference(workload.run(cpu_and_chips()[1 + chip], options), expected);
  } catch (const std::exception& error) {
    return std::string(error.what()) +
           "; the simulator's last fault: " + drm::find_simulator(chip_names[chip])->last_fault();
  }
}

inline unsigned setting_or(const char* variable, unsigned otherwise) {
  const char* text = std::getenv(variable);
  return text ? std::stoul(text) : otherwise;
}

}  // namespace cruller::test
