#include <getopt.h>

#include <charconv>
#include <cstdio>
#include <cstring>

#include "check/check.h"
#include "common/error.h"
#include "common/settings.h"

namespace cruller::check {
namespace {

constexpr char usage[] = R"(Usage: cruller-gen-check [OPTION]...
Tests Cruller on this machine's Intel GPU, or on the chip that CRULLER_DEVICE=sim:CHIP names.

  --report FILE    Where the report goes as well as to the screen; for a real GPU, cruller-gen-check.txt
  --step NAME      Run only this step; may be given many times
  --limit SECONDS  The time for each step; 30
  --replay FILE    Run the steps that failed in this report, on the simulator
)";

struct UsageError : Error {
  using Error::Error;
};

unsigned parse_seconds(std::string_view text) {
  unsigned seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error != std::errc() || end != text.data() + text.size() || seconds == 0)
    throw UsageError("--limit takes a whole number of seconds, not '", text, "'");
  return seconds;
}

void take_replay(Plan& plan, const std::string& path) {
  const std::string text = read_whole_file(path, 1 << 20);
  try {
    const Plan failed = Plan::to_replay(parse_report(text));
    plan.chip = failed.chip;
    plan.steps.insert(plan.steps.end(), failed.steps.begin(), failed.steps.end());
  } catch (const Error& error) {
    throw Error("cannot replay ", path, ": ", error.what());
  }
}

int run(int count, char** arguments) {
  Plan plan = Plan::from_settings();
  const option options[] = {{"report", 1, nullptr, 'o'}, {"step", 1, nullptr, 's'}, {"limit", 1, nullptr, 'l'},
                            {"replay", 1, nullptr, 'r'}, {"help", 0, nullptr, 'h'}, {}};
  for (int letter; (letter = getopt_long(count, arguments, "h", options, nullptr)) != -1;) {
    if (letter == 'h') return std::fputs(usage, stdout), 0;
    if (letter == '?') return std::fputs(usage, stderr), 2;
    if (letter == 'o') plan.report_path = optarg;
    if (letter == 's') plan.steps.emplace_back(optarg);
    if (letter == 'l') plan.seconds = parse_seconds(optarg);
    if (letter == 'r') take_replay(plan, optarg);
  }
  if (optind < count) throw UsageError("'", arguments[optind], "' is not an option; see --help");
  if (plan.report_path.empty() && plan.chip.empty()) plan.report_path = "cruller-gen-check.txt";
  set_setting(Setting::cache_dir, "none");
  set_setting(Setting::compiler, "none");
  const bool passed = run_check(plan).passed;
  if (plan.chip.empty()) std::fprintf(stderr, "Please send %s, whether or not all passed.\n", plan.report_path.c_str());
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace cruller::check

int main(int count, char** arguments) {
  try {
    return cruller::check::run(count, arguments);
  } catch (const cruller::Error& error) {
    std::fprintf(stderr, "cruller-gen-check: %s\n", error.what());
    return dynamic_cast<const cruller::check::UsageError*>(&error) ? 2 : 1;
  }
}
