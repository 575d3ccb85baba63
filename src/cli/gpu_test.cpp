#include <unistd.h>

#include "api/device_search.h"
#include "cache/location.h"
#include "check/check.h"
#include "cli/commands.h"
#include "cli/output.h"

namespace cruller::cli {
namespace {

/// Empty if there is no folder for it.
[[maybe_unused]] std::string gpu_report_path() {
  const std::string folder = cache::configured_folder();
  if (folder.empty()) return {};
  try {
    make_private_folder(folder);
  } catch (const Error&) {
    return {};
  }
  return access(folder.c_str(), W_OK) == 0 ? folder + "/gpu-report.txt" : "";
}

}  // namespace

int gpu_test([[maybe_unused]] const Arguments& arguments) {
  if constexpr (api::with_gen) {
    check::Plan plan = check::Plan::from_settings();
    plan.prints = !arguments.json;
    if (plan.chip.empty()) plan.report_path = gpu_report_path();
    if (!plan.report_path.empty())
      tell("If the GPU hangs, the screen may freeze for some seconds. The report is also kept in ", plan.report_path);
    const auto [passed, lines] = check::run_check(plan);
    if (arguments.json) {
      Json report = {{"ok", passed}};
      for (const auto& [key, value] : lines) key == "i915" ? report[key].push_back(value) : void(report[key] = value);
      print_json(report);
    }
    tell(passed ? "Programs use this GPU when CRULLER_DEVICE=gen." : "Please paste this report into a bug.");
    return passed ? 0 : 1;
  }
  throw Error("there is no Intel GPU to test: ", api::left_out);
}

}  // namespace cruller::cli
