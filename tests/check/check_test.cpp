#include <unistd.h>

#include <catch2/catch.hpp>
#include <csignal>

#include "check/report.h"
#include "check/steps.h"
#include "sim/chip.h"
#include "support/process.h"

namespace cruller::test {
namespace {

using Catch::Contains;

const std::string gen_check = build_dir() / "cruller-gen-check";

Launching on_chip(std::string_view chip, const TempDir& folder, const std::string& fault = "") {
  return {.environment = {{"CRULLER_DEVICE", "sim:" + std::string(chip)}, {"CRULLER_SIM_FAULT", fault}},
          .folder = folder.path()};
}

}  // namespace

TEST_CASE("The check passes on every simulated chip, alone in a folder") {
  const sim::Chip chip = GENERATE(from_range(sim::chips));
  const TempDir folder;
  std::filesystem::copy(gen_check, folder.path());
  const Ended ended = run_program({folder.path() / "cruller-gen-check"}, on_chip(chip.name, folder));
  INFO(ended.out << ended.err);
  CHECK(ended.status == 0);
  CHECK_THAT(ended.out, Contains("simulator: " + std::string(chip.name)) && Catch::EndsWith("result: All passed\n"));
  CHECK(occurrences(ended.out, ": ok") == check::kernel_steps().size() + 3);
  CHECK(occurrences(ended.out, "the chip lacks it") == (chip.version < 80 ? 3 : 0));
}

TEST_CASE("The check names the step that computes wrongly, hangs or never ends, and a replay runs that step") {
  const auto [fault, reason] = GENERATE(table<std::string, std::string>({
      {"wrong:cbit", "at 8 lanes, result 8 of work-item 0 is"},
      {"hang:cbit", "at 8 lanes, the GPU hung"},
      {"freeze:cbit", "it did not end within 3 s"},
  }));
  const TempDir folder;
  const Ended ended = run_program(
      {gen_check, "--limit", "3", "--report", "report", "--step", "sums", "--step", "shifts", "--step", "products"},
      on_chip("byt", folder, fault));
  INFO(ended.err);
  CHECK(ended.status == 1);
  CHECK_THAT(ended.out, Contains("sums: ok\nshifts: FAILED: " + reason) && Contains("products: ok\nresult: 1 failed"));
  CHECK(read_file(folder.path() / "report") == ended.out);

  const Ended replay = run_program({gen_check, "--replay", folder.path() / "report"});
  CHECK_THAT(replay.out, Contains("Bay Trail") && Contains("simulator: byt\nshifts: ok\nresult: All passed"));
}

TEST_CASE("The check stops hanging a GPU after three steps") {
  const TempDir folder;
  CHECK_THAT(run_program({gen_check}, on_chip("skl", folder, "hang:mov")).out,
             Contains("pipeline: ok\nstore: FAILED") && Contains("result: 3 failed, and the rest were not run"));
}

TEST_CASE("A check that is cut short leaves a report that names its step") {
  const TempDir folder;
  const std::string report = folder.write("report", "");
  Process process({gen_check, "--report", report}, on_chip("bdw", folder, "freeze:mov"));
  for (int tries = 0; tries < 3000 && !read_file(report).ends_with("store: "); ++tries) usleep(10'000);
  process.signal(SIGKILL);
  process.wait();
  CHECK_THAT(read_file(report), Catch::EndsWith("pipeline: ok\nstore: "));
  const std::string mail = folder.write("mail", "Subject: it froze\r\n\r\n" + read_file(report));
  CHECK_THAT(run_program({gen_check, "--replay", mail}).out, Contains("simulator: bdw\nstore: ok\nresult"));
}

TEST_CASE("The check says what is wrong with its machine or its arguments") {
  const TempDir folder;
  const auto complaint = [&](std::vector<std::string> command, int status) {
    command.insert(command.begin(), gen_check);
    const Ended ended = run_program(command, {.environment = {}, .folder = folder.path()});
    CHECK(ended.status == status);
    return ended.err;
  };
  if (!std::filesystem::exists("/dev/dri")) CHECK_THAT(complaint({}, 1), Contains("there is no Intel GPU to test"));
  CHECK(std::filesystem::is_empty(folder.path()));
  CHECK_THAT(complaint({"--step", "x"}, 1), Contains("no step 'x'") && Contains("filtering"));
  CHECK_THAT(complaint({"--limit", "-1"}, 2), Contains("whole number"));
  CHECK_THAT(complaint({"--replay", folder.write("a", "hello")}, 1), Contains("holds no report"));
  CHECK_THAT(complaint({"--replay", folder.write("b", "cruller-gen-check: 2\n")}, 1), Contains("version '2'"));
}

TEST_CASE("Of i915's error state the report keeps registers, and no names") {
  const auto kept = check::summarise_error_state(
      "GPU HANG: ecode 9:1:85dffffb, in diary [1234]\nKernel: 6.1.0-anna x86_64\nActive process (on ring rcs0): diary\n"
      "Reset count: 1\nrcs0 command stream:\n  IPEHR: 0x7a000004\n  ROW_INSTDONE[0][1]: 0xffffffff\n"
      "  Active context: diary[1234] prio 0\nrcs0 --- batch = 0x00000000 00001000\n:secret\n");
  CHECK(kept == std::vector<std::string>{"GPU HANG: ecode 9:1:85dffffb", "Reset count: 1", "IPEHR: 0x7a000004",
                                         "ROW_INSTDONE[0][1]: 0xffffffff"});
}

}  // namespace cruller::test
