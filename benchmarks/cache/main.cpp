// cruller-bench-cache: what a hit costs among 10 entries and among 100,000, and what a stuck process costs a build.
#include <sqlite3.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <random>

#include "cache/recipe.h"
#include "cache/store.h"
#include "common/settings.h"
#include "runtime/build/compiler.h"
#include "runtime/build/job.h"

namespace cruller {
namespace {

const Target& bench_target() { return all_targets().front(); }

std::string source_of(size_t number) {
  return concat("kernel void run(global int* out) { out[get_global_id(0)] *= 3; } // ", number);
}

/// The sources differ only in a comment, so one compile gives the binary of all.
void fill(const std::string& folder, size_t count) {
  const auto request_of = [](size_t number) {
    return build::make_request(Action::build, wire::Language::opencl_c, source_of(number), "", bench_target());
  };
  cache::Headers headers;
  const build::Compiled compiled = build::Compiler().compile(request_of(0), headers, [] {});
  std::vector<cache::Row> rows(count);
  for (size_t i = 0; i < count; ++i) {
    rows[i].entry = cache::make_entry(request_of(i), compiled.response, {}, compiled.compiler_id);
    rows[i].recipe = cache::write_recipe({request_of(i), {}, {}});
  }
  cache::Store(folder, std::chrono::seconds(1)).add(rows, UINT64_MAX);
}

double microseconds_to_build(const std::string& folder, size_t number, build::Origin expected) {
  set_setting(Setting::cache_dir, folder);
  const auto start = std::chrono::steady_clock::now();
  const build::Result result = build::build_program(source_of(number), "", bench_target());
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
  if (result.status != build::Status::ok || result.origin != expected)
    throw Error("a build went another way: ", result.log);
  return taken.count();
}

void measure(const std::string& root) {
  constexpr size_t counts[] = {10, 100'000};
  std::vector<double> times[2];
  for (const size_t count : counts) fill(concat(root, "/", count), count);
  std::mt19937 random(1);
  for (int round = 0; round < 4000; ++round) {
    const size_t count = counts[round % 2];
    times[round % 2].push_back(microseconds_to_build(concat(root, "/", count), random() % count, build::Origin::cache));
  }
  for (std::vector<double>& list : times) std::ranges::sort(list);
  const double few = times[0][times[0].size() / 2];
  const double many = times[1][times[1].size() / 2];
  std::printf("median hit: %.0f us among 10, %.0f us among 100,000: %.2fx\n", few, many, many / few);

  const double uncached = microseconds_to_build("none", 0, build::Origin::compiler);
  sqlite3* stuck = nullptr;
  sqlite3_open((root + "/10/cache.db").c_str(), &stuck);
  sqlite3_exec(stuck, "BEGIN EXCLUSIVE", nullptr, nullptr, nullptr);
  std::printf("a locked cache delays a build by %.0f ms\n",
              (microseconds_to_build(root + "/10", 0, build::Origin::compiler) - uncached) / 1000);
  sqlite3_close(stuck);
}

}  // namespace
}  // namespace cruller

int main() {
  std::string root = std::filesystem::temp_directory_path() / "cruller-bench-XXXXXX";
  int status = 0;
  try {
    if (!mkdtemp(root.data())) throw cruller::Error("cannot create ", root, ": ", cruller::system_cause());
    cruller::measure(root);
  } catch (const cruller::Error& error) {
    std::fprintf(stderr, "cruller-bench-cache: %s\n", error.what());
    status = 1;
  }
  std::filesystem::remove_all(root);
  return status;
}
