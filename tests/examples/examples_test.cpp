#include <catch2/catch.hpp>
#include <random>

#include "support/folders.h"
#include "support/process.h"

namespace cruller::test {
namespace {

using Catch::Contains;

Ended run_example(const std::string& name, std::vector<std::string> arguments, Launching how = {}) {
  how.environment.try_emplace("CRULLER_CACHE_DIR", build_dir() / "test-cache");
  arguments.insert(arguments.begin(), build_dir() / "examples" / name);
  return run_program(arguments, how);
}

std::string flat_frame(int luma, int cb, int cr) {
  return "FRAME\n" + std::string(15, luma) + std::string(6, cb) + std::string(6, cr);
}

TEST_CASE("the filter's second run needs no compiler, and gives the same picture") {
  const TempDir folder;
  Launching how{.environment = {{"CRULLER_CACHE_DIR", folder.path() / "cache"}}, .folder = folder.path()};
  CHECK_THAT(run_example("filter", {"-w", "64", "-o", "first.png"}, how).err, Contains("compiled"));
  how.environment["CRULLER_COMPILER"] = "none";
  CHECK_THAT(run_example("filter", {"-w", "64", "-o", "second.png"}, how).err, Contains("from the cache"));
  CHECK(read_file(folder.path() / "first.png").starts_with("\x89PNG"));
  CHECK((read_file(folder.path() / "first.png") == read_file(folder.path() / "second.png")));
  CHECK_THAT(run_program({"ldd", build_dir() / "examples" / "filter"}).out,
             Contains("libc.so") && !Contains("LLVM") && !Contains("OpenCL"));
}

TEST_CASE("the filter is under 2 MB, with every device and the simulator in it", "[no-sanitizer]") {
  const TempDir folder;
  const auto stripped = folder.path() / "filter";
  REQUIRE(run_program({"strip", build_dir() / "examples/filter", "-o", stripped}).status == 0);
  CHECK(std::filesystem::file_size(stripped) < 2'000'000);
}

TEST_CASE("with no exposure, flat frames of an odd size come through as they were") {
  const TempDir folder;
  const std::string frames = flat_frame(60, 128, 128) + flat_frame(126, 128, 128) + flat_frame(235, 128, 128);
  const auto clip = folder.write("in.y4m", "YUV4MPEG2 W5 H3 F30:1 C420mpeg2\n" + frames);
  CHECK(run_example("filter", {"-e", "0", "-o", "-", clip}).out ==
        "YUV4MPEG2 W5 H3 F30:1 C420jpeg XCOLORRANGE=LIMITED\n" + frames);
}

TEST_CASE("bad input gets its cause, and no file is written over") {
  const TempDir folder;
  const Launching here{.environment = {}, .folder = folder.path()};
  for (const char* name : {"whole.png", "whole.jpg", "whole.bmp"}) {
    REQUIRE(run_example("filter", {"-w", "64", "-o", name}, here).status == 0);
    CHECK(run_example("filter", {"-o", "again.png", name}, here).status == 0);
    const std::string bytes = read_file(folder.path() / name);
    CHECK_THAT(run_example("filter", {folder.write("half", bytes.substr(0, bytes.size() / 2))}, here).err,
               Contains("cut short"));
    CHECK_THAT(run_example("filter", {"-o", name, name}, here).err, Contains("is the input"));
  }
  const std::pair<std::string, const char*> inputs[] = {{"", "is empty"},
                                                        {"GIF89a...", "is a GIF"},
                                                        {"plain words", "not PNG"},
                                                        {"YUV4MPEG2 W99999 H2\n", "width and height"},
                                                        {"YUV4MPEG2 W2 H2 Cxyz\n", "xyz"},
                                                        {"YUV4MPEG2 W2 H2\n", "no frames"},
                                                        {"YUV4MPEG2 W2 H2\nFRAME\nab", "middle of frame 1"}};
  for (const auto& [bytes, cause] : inputs) {
    const Ended ended = run_example("filter", {folder.write("bad", bytes)}, here);
    CHECK(ended.status == 1);
    CHECK_THAT(ended.err, Contains(cause));
  }
  CHECK(!std::filesystem::exists(folder.path() / "filtered.png"));
}

TEST_CASE("the motion example draws a line as long as the shift") {
  std::mt19937 random(1);
  std::string scene(64 * 48 + 5, '\0');
  for (char& pixel : scene) pixel = static_cast<char>(random() % 128);
  const TempDir folder;
  const auto clip = folder.write("in.y4m", "YUV4MPEG2 W64 H48 Cmono XCOLORRANGE=FULL\nFRAME\n" +
                                               scene.substr(0, 64 * 48) + "FRAME\n" + scene.substr(5));
  REQUIRE(run_example("motion", {clip, folder.path() / "out.bmp"}).status == 0);
  const std::string bmp = read_file(folder.path() / "out.bmp");
  const std::string row = bmp.substr(bmp.size() - 4 * 64 * (24 + 1), 4 * 64);  // BGRA, from the bottom up.
  for (int x = 16; x < 32; ++x) CHECK((row[4 * x + 2] == '\xff') == (x >= 24 && x <= 29));
}

}  // namespace
}  // namespace cruller::test
