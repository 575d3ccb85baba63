// What is compiled on the build machine runs on a board that has no compiler.
#include "aarch64/board.h"
#include "fleet/fleet.h"

namespace cruller::test {
namespace {

const Launching bare_board = {{{"CRULLER_COMPILER", "none"}, {"CRULLER_CACHE_DIR", "none"}}, {}};

}  // namespace

TEST_CASE("the kiosk example is one static file, which draws the same picture whatever size a page has") {
  const std::string expected = run_program({build_dir() / "examples/kiosk/kiosk"}).out;
  Launching how = bare_board;
  how.environment["QEMU_LD_PREFIX"] = "/nonexistent";
  how.environment["QEMU_PAGESIZE"] = GENERATE("4096", "16384", "65536");
  const Ended ended = run_program({for_board("examples/kiosk/kiosk")}, how);
  INFO(ended.err);
  REQUIRE(ended.out.size() == expected.size());
  REQUIRE(expected.size() > 100'000);
  CHECK(std::ranges::equal(ended.out, expected, [](uint8_t a, uint8_t b) { return std::abs(a - b) <= 1; }));
}

TEST_CASE_METHOD(Desk, "a program that is recorded on x86-64 runs its variant on Arm, from a bundle") {
  fs::copy_file(source_dir() / "tests/variants/window.cl", dir.path() / "window.cl");
  must({"record", "-o", "app.builds", "--", build_dir() / "tests/variants/frames_host", "20", "window.cl"});
  const std::string target = GENERATE(as<std::string>(), "aarch64", "arm64");
  must({"--cache-dir", "staging", "warm", "app.builds", "--target", target});
  must({"--cache-dir", "staging", "export", "-o", "app.bundle"});
  CHECK(report({"check", "app.bundle", "app.builds", "--target", "arm64"})["served"] == 4);

  how.environment = bare_board.environment;
  const Words app = {for_board("tests/aarch64/frames_host"), "1", "window.cl"};
  CHECK(run_program(app, how).status == 1);
  how.environment["CRULLER_BUNDLES"] = "app.bundle";
  CHECK(run_program(app, how).out == "variant 253");
  how.environment["CRULLER_SPECIALISE"] = "off";
  CHECK(run_program(app, how).out == "general 253");
}

TEST_CASE_METHOD(Desk, "a board takes the best target that its cores run, and no other processor's", "[command]") {
  must({"bundle", "-o", "app.bundle", "scaled.cl", "--options", "-DOFFSET=1", "--target", "x86-64-v2"});
  how.environment = bare_board.environment;
  how.environment["CRULLER_BUNDLES"] = "app.bundle";
  const Ended ended = run_program({for_board("tests/aarch64/plain_host"), source, "-DOFFSET=1"}, how);
  CHECK(ended.status == 1);
  CHECK_THAT(ended.err, Contains("built for target x86-64-v2"));
  CHECK_THAT(run_program({for_board("cruller"), "doctor"}, how).out, Contains("(" + board_target() + ")"));
}

TEST_CASE_METHOD(Fleet, "a builder on x86-64 compiles for a box on Arm", "[command]") {
  const RedisServer redis;
  start_builder(redis.url());
  const std::string socket = dir.path() / "socket";
  how.environment["CRULLER_CACHE_DIR"] = dir.path() / "box";
  how.environment["CRULLER_COMPILER"] = "none";
  const Process service(
      {for_board("cruller"), "serve", "--socket", socket, "--remote", redis.url(), "--trust", "key.pub", "--request"},
      how);
  service.await_message("serving at");
  how.environment["CRULLER_COMPILER"] = "unix:" + socket;
  const Ended ended = run_program({for_board("tests/aarch64/plain_host"), source, "-DOFFSET=3"}, how);
  INFO(ended.err);
  CHECK(ended.out == sum(3, "compiled"));
  CHECK(report({"list"}).at(0)["target"] == board_target());
}

}  // namespace cruller::test
