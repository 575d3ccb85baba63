#include "check/check.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "api/device_search.h"
#include "cache/location.h"
#include "check/child.h"
#include "check/steps.h"
#include "common/settings.h"
#include "common/text.h"
#include "drm/commands.h"
#include "drm/gen_device.h"
#include "drm/self_test.h"
#include "drm/verdict.h"

namespace cruller::check {
namespace {

constexpr unsigned build_seconds = 600;
constexpr int most_breakdowns =
    3;  // i915 soon refuses a process, and may give up on a GPU, that hangs again and again.
constexpr std::string_view failed_mark = "FAILED: ";

std::unique_ptr<drm::Node> open_subject(const Plan& plan) {
  if (!plan.chip.empty()) return drm::open_simulated_node(plan.chip);
  std::string reason = "there is no render node in /dev/dri";
  for (int i = 0; i < api::render_node_count; ++i) {
    const std::string path = api::render_node_path(i);
    try {
      auto node = drm::open_node(path);
      if (node && drm::make_device(std::move(node))) return drm::open_node(path);
    } catch (const Error& error) {
      reason = concat(path, ": ", error.what());
    }
  }
  throw Error(reason);
}

/// A line for the owner, and then the simulator's name for the chip.
std::string describe_subject(const Plan& plan) {
  const std::unique_ptr<Device> device = drm::make_device(open_subject(plan));
  const DeviceDescription description = device->describe();
  char pci_id[16];
  std::snprintf(pci_id, sizeof pci_id, "8086:%04x", description.pci_device_id);
  return concat(description.name, ", ", pci_id, ", ", description.compute_units, " EUs, target ", device->target().name,
                "\n", plan.chip.empty() ? drm::find_chip(description.pci_device_id)->design.simulated_as : plan.chip);
}

std::string run_batch_without_kernel(const Plan& plan, bool sets_up_pipeline) {
  drm::Gpu gpu(open_subject(plan));
  drm::Batch batch(gpu);
  batch.open();
  if (sets_up_pipeline) {
    drm::emit_batch_start(batch);
    for (const bool with_local_memory : {true, false}) drm::emit_l3_partition(batch, with_local_memory);
    drm::emit_clock_reading(batch);
  }
  drm::emit_batch_end(batch);
  batch.run(-1);
  return "ok";
}

std::string repeat_self_test(const Plan& plan) {
  const std::unique_ptr<Device> device = drm::make_device(open_subject(plan));
  drm::forget_self_test(*device, cache::configured_folder());
  const size_t sizes[] = {64, plan.chip.empty() ? 1U << 19 : 2048U};
  for (const auto& [name, fault] : drm::run_self_test(*device, sizes)) {
    if (!fault.empty()) return concat(failed_mark, name, ": ", fault);
  }
  return "ok";
}

std::vector<std::string> all_steps() {
  std::vector<std::string> steps = kernel_steps();
  steps.insert(std::ranges::find_if(steps, [](const std::string& name) { return name.starts_with("time_"); }),
               "self_test");
  steps.insert(steps.begin(), {"empty_batch", "pipeline"});
  return steps;
}

std::string run_step(const Plan& plan, const std::string& name, const Binaries& binaries) {
  if (name == "empty_batch" || name == "pipeline") return run_batch_without_kernel(plan, name == "pipeline");
  return name == "self_test" ? repeat_self_test(plan) : run_kernel_step(name, binaries);
}

std::string built_steps(bool for_gpu) {
  const Outcome built = in_child(build_seconds, [&] { return build_steps(for_gpu); });
  if (!built.returned) throw Error("cannot build the check's kernels: ", built.text);
  return built.text;
}

/// What follows the numbers may be a name that the owner chose.
std::string linux_version() {
  utsname system{};
  uname(&system);
  const std::string release = system.release;
  return release.substr(0, release.find_first_not_of("0123456789."));
}

void add_error_state(Report& report) {
  for (int card = 0; card < api::render_node_count; ++card) {
    const std::string path = concat("/sys/class/drm/card", card, "/error");
    if (access(path.c_str(), F_OK) != 0) continue;
    if (access(path.c_str(), R_OK) != 0) return report.add("i915", "only root can read its error state");
    const std::vector<std::string> lines = summarise_error_state(read_whole_file(path, 256 << 20));
    for (const std::string& line : lines) report.add("i915", line);
    if (lines.empty()) report.add("i915", "no error state");
  }
}

}  // namespace

Plan Plan::from_settings() {
  Plan plan;
  for (const std::string& name : split_names(setting(Setting::device), ',')) {
    if (name.starts_with("sim:") && plan.chip.empty()) plan.chip = name.substr(4);
  }
  return plan;
}

Plan Plan::to_replay(const std::vector<Line>& report) {
  Plan plan;
  const std::vector<std::string> steps = all_steps();
  for (const auto& [key, value] : report) {
    if (key == "simulator") plan.chip = value;
    if (std::ranges::count(steps, key) && !value.starts_with("ok")) plan.steps.push_back(key);
  }
  if (plan.chip.empty()) throw Error("it names no chip");
  if (plan.steps.empty()) throw Error("no step in it failed");
  return plan;
}

Result run_check(const Plan& plan) {
  const std::vector<std::string> known = all_steps();
  for (const std::string& name : plan.steps) {
    if (!std::ranges::count(known, name)) throw Error("there is no step '", name, "'; there are ", join(known, ", "));
  }
  const Outcome found = in_child(plan.seconds, [&] { return describe_subject(plan); });
  if (!found.returned) throw Error("there is no Intel GPU to test: ", found.text);
  set_setting(Setting::device, plan.chip.empty() ? "gen,cpu" : concat("sim:", plan.chip, ",cpu"));
  drm::waive_self_test();
  const Binaries binaries{built_steps(true), built_steps(false)};

  Report report(plan.report_path, plan.prints);
  const std::vector<std::string> description = split(found.text, '\n');
  report.add("cruller", CRULLER_VERSION);
  report.add("linux", linux_version());
  report.add("gpu", description.at(0));
  report.add("simulator", description.at(1));
  int failures = 0;
  int breakdowns = 0;
  for (const std::string& name : plan.steps.empty() ? known : plan.steps) {
    report.start(name);
    const Outcome outcome = in_child(plan.seconds, [&] { return run_step(plan, name, binaries); });
    report.finish(concat(outcome.returned ? "" : failed_mark, outcome.text));
    failures += report.lines().back().second.starts_with(failed_mark);
    if (!outcome.returned && ++breakdowns == most_breakdowns) break;
  }
  if (plan.chip.empty()) add_error_state(report);
  report.add("result", failures == 0 ? "All passed"
                                     : concat(failures, " failed",
                                              breakdowns == most_breakdowns ? ", and the rest were not run" : ""));
  return {failures == 0, report.lines()};
}

}  // namespace cruller::check
