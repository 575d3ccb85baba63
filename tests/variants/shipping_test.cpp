// Variants in recordings, bundles and the command's reports.
#include <regex>

#include "cli/desk.h"
#include "runtime/build/builder.h"
#include "variants/stage.h"

namespace cruller::test {
namespace {

struct Studio : Desk {
  Studio() { fs::copy_file(source_dir() / "tests/variants/window.cl", dir.path() / "window.cl"); }

  static Words frames_words(const char* count, const char* file) {
    return {build_dir() / "tests/variants/frames_host", count, file};
  }
  std::string first_frame(const char* file = "window.cl") const {
    return run_program(frames_words("1", file), how).out;
  }
  void record(const char* file = "window.cl") const {
    Words words = {"record", "-o", "app.builds", "--"};
    for (const std::string& word : frames_words("20", file)) words.push_back(word);
    must(words);
  }
  void become_kiosk(const char* device) {
    how.environment = {{"CRULLER_BUNDLES", "app.bundle"},
                       {"CRULLER_COMPILER", "none"},
                       {"CRULLER_CACHE_DIR", "none"},
                       {"CRULLER_DEVICE", device}};
  }
};

}  // namespace

TEST_CASE_METHOD(Studio, "a recorded program runs its variant on its first launch, from a bundle, on any target") {
  record();
  CHECK(report({"list", "app.builds"}).at(1)["variant"] == "run,.apart,.aligned,radius=4");
  if (GENERATE(false, true)) {
    must({"bundle", "-o", "app.bundle", "app.builds", "--target", "x86-64-v2,gen9,sm_80"});
  } else {
    must({"--cache-dir", "staging", "warm", "app.builds", "--target", "x86-64-v2,gen9,sm_80"});
    CHECK(report({"--cache-dir", "staging", "stats"})["variants"] == 3);
    must({"--cache-dir", "staging", "export", "-o", "app.bundle"});
  }
  CHECK(report({"check", "app.bundle", "app.builds", "--target", "cpu,gen9"})["served"] == 8);
  for (const char* device : {"cpu", "sim:skl"}) {
    become_kiosk(device);
    CHECK(first_frame() == "variant 253");
    how.environment["CRULLER_SPECIALISE"] = "off";
    CHECK(first_frame() == "general 253");
  }
}

TEST_CASE_METHOD(Studio, "a program that is loaded as a binary has its variants recorded too") {
  must({"compile", "window.cl", "-o", "window.bin"});
  record("window.bin");
  must({"bundle", "-o", "app.bundle", "app.builds"});
  become_kiosk("cpu");
  how.environment["CRULLER_TRACE"] = "trace.json";
  CHECK(first_frame("window.bin") == "variant 253");
  CHECK_THAT(read_file(dir.path() / "trace.json"), Contains(R"("variant":"run,)"));
}

TEST_CASE_METHOD(Studio, "a sealed program carries its variants") {
  become_kiosk("cpu");
  CHECK(run_program({build_dir() / "tests/variants/sealed_frames_host", "1"}, how).out == "variant 253");
}

TEST_CASE_METHOD(Studio, "after an upgrade, a variant is made again with its program, and never for an older one") {
  must({"compile", "window.cl", "-o", "window.bin"});
  record();
  must({"warm", "app.builds"});
  std::string compiler = read_file(build_dir() / "cruller-compiler");
  compiler[compiler.find(std::string_view("\3\0\0\0GNU\0", 8)) + 8] ^= 1;
  fs::permissions(dir.write("upgraded", compiler), fs::perms::owner_all);
  how.environment["CRULLER_COMPILER"] = dir.path() / "upgraded";
  CHECK(report({"warm", "--rebuild"})["compiled"] == 2);
  CHECK(report({"stats"})["entries"] == 2);
  CHECK(first_frame() == "variant 253");
  CHECK(first_frame("window.bin") == "general 253");
  record("window.bin");
  CHECK_THAT(cruller({"warm", "app.builds"}).err,
             Contains("skipped") && Contains("another compiler made this program"));
}

TEST_CASE_METHOD(Studio, "a variant that was dropped is not used, compiled again or shipped") {
  record();
  must({"warm", "app.builds"});
  {
    const Stage stage;
    cruller_set("CRULLER_CACHE_DIR", (dir.path() / "cache").c_str());
    const std::string target = report({"list"})[0]["target"];
    const build::Result general = build::build_program(read_file(dir.path() / "window.cl"), "", find_target(target));
    REQUIRE(general.variants.size() == 1);
    build::drop_variant({general.binary.seed.value_or(Seed()), target}, general.variants[0].facts());
  }
  CHECK(first_frame() == "general 253");
  CHECK(report({"stats"})["dropped_variants"] == 1);
  CHECK(report({"warm", "app.builds"})["skipped"] == 1);
  CHECK(report({"export", "-o", "app.bundle"})["entries"] == 1);
  must({"verify"});
}

TEST_CASE_METHOD(Studio, "on Gen, a variant has fewer instructions") {
  const auto counts = [&](const char* options) {
    const std::string text =
        cruller({"compile", "window.cl", "--target", "gen9", "--emit", "stats", "--options", options}).out;
    std::smatch found;
    REQUIRE(std::regex_search(text, found, std::regex(R"((\d+) instructions)")));
    return std::stoi(found[1]);
  };
  CHECK(counts("-cruller-variant=run,radius=4,.apart") < counts("-w"));
}

TEST_CASE_METHOD(Studio, "the variants that release 0.2 stored still serve") {
  fs::copy(source_dir() / "tests/compatibility/0.2", dir.path(),
           fs::copy_options::overwrite_existing | fs::copy_options::recursive);
  must({"bundle", "-o", "app.bundle", "window.builds"});
  become_kiosk("cpu");
  CHECK(first_frame() == "variant 253");
  fs::permissions(dir.path() / "window.bundle", fs::perms::owner_read);
  how.environment["CRULLER_BUNDLES"] = "window.bundle";
  CHECK(first_frame() == "variant 253");
  CHECK(first_frame("window.bin") == "variant 253");
}

}  // namespace cruller::test
