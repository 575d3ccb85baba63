// What each release stored must still serve.
#include <catch2/catch.hpp>

#include "support/process.h"

namespace cruller::test {

TEST_CASE("the samples of every release still run") {
  namespace fs = std::filesystem;
  const fs::path release = source_dir() / "tests/compatibility" / GENERATE("0.1", "0.2");
  const bool on_cpu = GENERATE(true, false);
  const TempDir dir;
  Launching how{
      {{"CRULLER_CACHE_DIR", dir.path()}, {"CRULLER_COMPILER", "none"}, {"CRULLER_DEVICE", on_cpu ? "cpu" : "sim:skl"}},
      release};
  // The Gen code of 0.1 lacks this workaround.
  how.environment["CRULLER_SIM_WAIVE"] = "WaResetN0BeforeGatewayMessage";
  const std::string host = build_dir() / "tests/compatibility/frozen_host";
  const std::string results = "item 1: 47 37 27 17 67 67 67 57 from ";
  CAPTURE(release, on_cpu);

  CHECK(run_program({host}, how).status == 1);
  CHECK(run_program({host, "load", on_cpu ? "cpu.bin" : "gen.bin"}, how).out == results + "3");
  CHECK(run_program({host, "bundle", "sample.bundle"}, how).out == results + "2");
  fs::permissions(dir.write("cache.db", read_file(release / "cache.db")),
                  fs::perms::owner_read | fs::perms::owner_write);
  CHECK(run_program({host}, how).out == results + "1");

  how.environment.erase("CRULLER_COMPILER");
  const std::string cruller = build_dir() / "cruller";
  CHECK(run_program({cruller, "warm", "--rebuild"}, how).status == 0);
  CHECK(run_program({cruller, "clear"}, how).out == "removed 2 entries\n");
  CHECK(run_program({cruller, "warm", "sample.builds", "--target", "native"}, how).status == 0);
  CHECK(run_program({host}, how).out == results + "1");
}

}  // namespace cruller::test
