#pragma once

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "support/process.h"

namespace cruller::test {

namespace fs = std::filesystem;
using Catch::Contains;
using Words = std::vector<std::string>;

/// A folder that holds scaled.cl, its header and a cache, and the means to run the command and hosts in it.
struct Desk {
  Desk() {
    fs::copy(source_dir() / "tests/cli/kernels", dir.path());
    how.folder = dir.path();
    how.environment = {{"CRULLER_CACHE_DIR", dir.path() / "cache"}, {"CRULLER_DEVICE", "cpu"}};
  }

  static Words cruller_words(Words words) {
    words.insert(words.begin(), build_dir() / "cruller");
    return words;
  }
  Ended cruller(const Words& words) const { return run_program(cruller_words(words), how); }
  void must(const Words& words) const {
    const Ended ended = cruller(words);
    INFO(ended.err);
    REQUIRE(ended.status == 0);
  }
  nlohmann::json report(Words words) const {
    words.emplace_back("--json");
    return nlohmann::json::parse(cruller(words).out);
  }

  static fs::path host_file(const char* name) { return build_dir() / "tests/cli" / name; }
  Words host_words(int offset) const { return {host_file("plain_host"), source, "-DOFFSET=" + std::to_string(offset)}; }
  std::string host(int offset) const { return run_program(host_words(offset), how).out; }
  /// What the host prints for scaled.cl.
  static std::string sum(int offset, const char* origin, int scale = 3) {
    return std::to_string(63 * 64 / 2 * scale + 64 * offset) + " " + origin;
  }

  const TempDir dir;
  const std::string source = read_file(source_dir() / "tests/cli/kernels/scaled.cl");
  Launching how;
};

}  // namespace cruller::test
