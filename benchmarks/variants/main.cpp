// Times each workload three ways: as its general binary, as the runtime leaves it after a rehearsal, and with its
// scalar arguments written into its source.
#include <cruller/cruller.h>

#include <chrono>
#include <cstdio>
#include <regex>

#include "common/error.h"
#include "common/text.h"
#include "support/folders.h"
#include "support/workload.h"

namespace cruller::bench {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

std::string with_arguments_written_in(const std::string& source) {
  std::smatch kernel;
  if (!std::regex_search(source, kernel, std::regex(R"(kernel void run\(([^)]*)\)\s*\{)")))
    throw Error("there is no kernel named run");
  std::vector<std::string> parameters = split(kernel.str(1), ',');
  const std::regex argument(R"(// arg: (\w+) (\S+))"), scalar("u?(char|short|int|long)|float");
  std::string constants;
  size_t index = 0;
  for (std::sregex_iterator line(source.begin(), source.end(), argument), end; line != end; ++line, ++index) {
    if (!std::regex_match(line->str(1), scalar)) continue;
    constants += concat("const ", parameters.at(index), " = ", line->str(2), ";");
    parameters[index] += "_unused";
  }
  return concat(kernel.prefix().str(), "kernel void run(", join(parameters, ","), ") {", constants,
                kernel.suffix().str());
}

struct Contender {
  Contender(const test::Workload& workload, const char* specialise) : grid(workload.grid()) {
    cruller_set("CRULLER_SPECIALISE", specialise);
    prepared.emplace(workload.prepare(test::Session()));
  }

  void run_for(Clock::duration time) {
    for (const auto end = Clock::now() + time; Clock::now() < end;) {
      const auto start = Clock::now();
      test::check(prepared->session.enqueue(prepared->kernel, grid));
      test::check(clFinish(prepared->session.queue));
      best_ms = std::min(best_ms, std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    }
  }

  test::Grid grid;
  std::optional<test::Workload::Prepared> prepared;
  double best_ms = 1e9;
};

bool compare(const std::filesystem::path& path) {
  const test::Workload workload(test::read_file(path));
  Contender general(workload, "off"), tuned(workload, "on");
  Contender written(test::Workload(with_arguments_written_in(workload.source())), "off");
  tuned.run_for(1200ms);
  tuned.best_ms = 1e9;
  for (int round = 0; round < 5; ++round) {  // In turns, so that all meet the same noise.
    for (Contender* contender : {&general, &tuned, &written}) contender->run_for(40ms);
  }
  const bool is_same = tuned.prepared->read() == general.prepared->read();
  std::printf("| %s | %.3f | %.3f | %.3f | %.1fx | %.2fx |%s\n", path.stem().c_str(), general.best_ms, tuned.best_ms,
              written.best_ms, general.best_ms / tuned.best_ms, written.best_ms / tuned.best_ms,
              is_same ? "" : " WRONG");
  std::fflush(stdout);
  return is_same;
}

}  // namespace
}  // namespace cruller::bench

int main(int argc, char** argv) {
  if (argc < 2) return std::fputs("usage: cruller-bench-variants WORKLOAD.cl...\n", stderr), 2;
  try {
    cruller_set("CRULLER_CACHE_DIR", "none");
    std::puts(
        "| ms | General | Variant | Written in | Gain | Against written in |\n| --- | ---: | ---: | ---: | ---: | ---: "
        "|");
    bool is_right = true;
    for (int i = 1; i < argc; ++i) is_right &= cruller::bench::compare(argv[i]);
    return is_right ? 0 : 1;
  } catch (const std::exception& error) {
    return std::fprintf(stderr, "cruller-bench-variants: %s\n", error.what()), 1;
  }
}
