// Times a build of the demo's kernel by each way that a box can come by it.
#include <algorithm>
#include <cstdio>

#include "common/settings.h"
#include "runtime/build/builder.h"
#include "support/servers.h"

namespace cruller::bench {
namespace {

class FleetBench {
 public:
  FleetBench() {
    set_setting(Setting::cache_dir, cache_);
    time_build();
    command({"keygen", "-o", key_});
    for (const std::string& url : {redis_.url(), web_.url()})
      command({"--cache-dir", cache_, "push", "--remote", url, "--sign", key_});
  }

  void run() {
    test::Process by_redis = serve("redis", redis_.url()), by_web = serve("web", web_.url());
    for (const test::Process* service : {&by_redis, &by_web}) service->await_message("serving at");
    struct Way {
      const char* name;
      std::string cache, compiler;
      std::vector<double> times{};
    };
    Way ways[] = {{"Compiling", "none", ""},
                  {"A hit in Redis", "none", socket("redis")},
                  {"A hit on nginx", "none", socket("web")},
                  {"A local hit, with a service that has a store", cache_, socket("redis")},
                  {"A local hit, with no service", cache_, ""}};
    for (int round = 0; round < 31; ++round) {  // In turns, so that all meet the same noise.
      for (Way& way : ways) {
        set_setting(Setting::cache_dir, way.cache);
        set_setting(Setting::compiler, way.compiler);
        way.times.push_back(time_build());
      }
    }
    std::puts("| Best of 31 | ms | Of a compile |\n| --- | ---: | ---: |");
    for (Way& way : ways) {
      std::ranges::sort(way.times);
      std::printf("| %s | %.2f | %.3f |\n", way.name, way.times[0], way.times[0] / ways[0].times[0]);
    }
  }

 private:
  static void command(std::vector<std::string> words) {
    words.insert(words.begin(), test::build_dir() / "cruller");
    if (const test::Ended ended = test::run_program(words, {{{"no_proxy", "127.0.0.1"}}, {}}); ended.status != 0)
      throw Error(ended.err);
  }

  std::string socket(const char* name) const { return "unix:" + (dir_.path() / name).string(); }

  test::Process serve(const char* name, const std::string& url) const {
    return test::Process({test::build_dir() / "cruller", "--compiler", "none", "--cache-dir", dir_.path() / "service",
                          "serve", "--socket", socket(name), "--remote", url, "--trust", key_ + ".pub"},
                         {{{"no_proxy", "127.0.0.1"}}, {}});
  }

  double time_build() const {
    const auto start = std::chrono::steady_clock::now();
    const build::Result result = build::build_program(source_, "", find_target("x86-64-v3"));
    if (result.status != build::Status::ok) throw Error(result.log);
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

  const test::TempDir dir_;
  const std::string cache_ = dir_.path() / "cache", key_ = dir_.path() / "key";
  const std::string source_ = test::read_file(test::source_dir() / "examples/common/colour.cl") +
                              test::read_file(test::source_dir() / "examples/filter/filter.cl");
  const test::RedisServer redis_;
  const test::WebServer web_;
};

}  // namespace
}  // namespace cruller::bench

int main() {
  try {
    cruller::bench::FleetBench().run();
    return 0;
  } catch (const std::exception& error) {
    return std::fprintf(stderr, "cruller-bench-fleet: %s\n", error.what()), 1;
  }
}
