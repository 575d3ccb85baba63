// WORKLOADS names files, with spaces between them. The default is all that the benchmarks have.
#include <catch2/catch.hpp>
#include <iterator>
#include <sstream>

#include "aarch64/board.h"
#include "support/workload.h"

namespace cruller::test {
namespace {

std::vector<std::filesystem::path> workload_files() {
  if (const char* named = std::getenv("WORKLOADS")) {
    std::istringstream words(named);
    return {std::istream_iterator<std::string>(words), {}};
  }
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_dir() / "benchmarks")) {
    if (entry.path().extension() == ".cl") files.push_back(entry.path());
  }
  return files;
}

}  // namespace

TEST_CASE("a workload gives on Arm what it does on the build machine", "[workloads]") {
  const std::filesystem::path file = GENERATE(from_range(workload_files()));
  INFO(file << " for " << board_target());
  const Workload workload(read_file(file));
  const Workload::Outputs expected = workload.run(Session(devices().front()));
  const Ended ended = run_program({for_board("tests/aarch64/run-workload"), file},
                                  {{{"CRULLER_CACHE_DIR", "none"}, {"CRULLER_CPU_TARGET", board_target()}}, {}});
  INFO(ended.err);
  REQUIRE(ended.status == 0);
  Workload::Outputs actual;
  size_t at = 0;
  for (const std::vector<char>& output : expected) {
    const std::string bytes = ended.out.substr(std::exchange(at, at + output.size()), output.size());
    actual.emplace_back(bytes.begin(), bytes.end());
  }
  CHECK_THAT(workload.difference(actual, expected), Catch::Equals(""));
}

}  // namespace cruller::test
