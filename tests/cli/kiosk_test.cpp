#include "cli/desk.h"

namespace cruller::test {
namespace {

/// Runs a host as a kiosk would: from a read-only folder, as a stranger with no home or compiler, on a processor of
/// 2008. Under qemu, the shadow memory of a sanitizer would fill the machine.
struct Kiosk {
  Ended run(Words words, const char* device = "cpu", const Words& qemu_options = {}) const {
    const fs::path program = root.path() / "app";
    fs::copy_file(words[0], program, fs::copy_options::overwrite_existing);
    words[0] = program;
    words.insert(words.begin(), qemu_options.begin(), qemu_options.end());
    words.insert(words.begin(), {"qemu-x86_64", "-cpu", "Nehalem"});
    fs::permissions(root.path(), fs::perms(0555));
    Ended ended = run_program(
        words, {{{"CRULLER_COMPILER", "none"}, {"CRULLER_BUNDLES", root.path()}, {"CRULLER_DEVICE", device}},
                root.path(),
                true});
    fs::permissions(root.path(), fs::perms::owner_all);
    return ended;
  }

  const TempDir root;
};

}  // namespace

TEST_CASE_METHOD(Desk, "the kiosk recipe: record, warm for an older processor, export, and run with no compiler",
                 "[no-sanitizer]") {
  Words app = host_words(4);
  if (GENERATE(false, true)) app.emplace_back("link");
  if (GENERATE(false, true)) run_program(app, how);  // Hits are recorded as well as misses.
  Words recording = {"record", "-o", "app.builds", "--"};
  recording.insert(recording.end(), app.begin(), app.end());
  must(recording);
  fs::remove(dir.path() / "scale.h");
  how.environment["CRULLER_CACHE_DIR"] = dir.path() / "staging";
  must({"warm", "app.builds", "--target", "x86-64-v2"});
  must({"export", "-o", "app.bundle"});

  const Kiosk kiosk;
  CHECK(kiosk.run(app).status == 1);
  fs::copy_file(dir.path() / "app.bundle", kiosk.root.path() / "moved.bundle");
  CHECK(kiosk.run(app).out == sum(4, "bundled"));
}

TEST_CASE_METHOD(Desk, "one bundle serves a Gen7 GPU and the processor that it falls back to", "[no-sanitizer]") {
  const Words app = host_words(6);
  Words recording = {"record", "-o", "app.builds", "--"};
  recording.insert(recording.end(), app.begin(), app.end());
  must(recording);
  const Kiosk kiosk;
  must({"--cache-dir", "staging", "warm", "app.builds", "--target", "gen7,x86-64-v2"});
  must({"--cache-dir", "staging", "export", "-o", kiosk.root.path() / "app.bundle"});

  for (const char* device : {"sim:ivb", "sim:byt", "cpu"}) CHECK(kiosk.run(app, device).out == sum(6, "bundled"));
  // A GPU that the bundle does not serve shows that the simulated ones were really used.
  CHECK_THAT(kiosk.run(app, "sim:hsw").err, Contains("in no bundle") && Contains("built for target gen7;"));

  // Behind a render node, the GPU must first pass its self-test, with no compiler and nowhere to keep the verdict.
  const fs::path simulator = kiosk.root.path() / "simulator.so";
  fs::copy_file(build_dir() / "libcruller-i915-sim.so", simulator);
  const auto on_node = [&](const std::string& chip) {
    return kiosk.run(app, "gen", {"-E", "LD_PRELOAD=" + simulator.string(), "-E", "CRULLER_SIM_CHIP=" + chip});
  };
  CHECK(on_node("byt").out == sum(6, "bundled"));
  CHECK_THAT(on_node("hsw").err, Contains("built for target gen7;"));
}

TEST_CASE("a program with embedded kernels needs no other file", "[no-sanitizer]") {
  CHECK(Kiosk().run({Desk::host_file("embedding_host")}).out == Desk::sum(5, "bundled"));
}

TEST_CASE_METHOD(Desk, "a program can carry the compiler inside") {
  Words app = host_words(2);
  app[0] = host_file("compiling_host");
  CHECK(run_program(app, how).out == sum(2, "compiled"));
  CHECK(host(2) == sum(2, "cached"));
  CHECK(fs::file_size(app[0]) > fs::file_size(build_dir() / "cruller-compiler"));
}

TEST_CASE_METHOD(Desk, "a kiosk's second release holds only its own builds, and a stale bundle fails its check") {
  Words recording = {"record", "-o", "app.builds", "--"};
  for (const std::string& word : host_words(4)) recording.push_back(word);
  if (GENERATE(false, true)) recording.emplace_back("link");
  must(recording);
  must({"bundle", "-o", "first.bundle", "app.builds", "--target", "x86-64-v2,gen9"});
  must({"check", "first.bundle", "app.builds", "--target", "cpu,gen9"});
  CHECK_THAT(cruller({"check", "first.bundle", "app.builds", "--target", "gen8"}).err, Contains("built for target"));

  dir.write("scale.h", "#define SCALE 5\n");
  must(recording);
  const Ended stale = cruller({"check", "first.bundle", "app.builds"});
  CHECK(stale.status == 1);
  CHECK_THAT(stale.err, Contains("header scale.h changed"));
  must({"bundle", "-o", "second.bundle", "app.builds", "--target", "x86-64-v2"});
  must({"check", "second.bundle", "app.builds"});

  // The cache has both versions by now, and so has all that is exported from it.
  CHECK_THAT(cruller({"export", "-o", "both.bundle"}).err, Contains("several versions"));
  CHECK(cruller({"check", "both.bundle", "app.builds"}).status == 1);
  must({"check", "both.bundle", "app.builds", "--with-headers"});

  fs::remove(dir.path() / "scale.h");
  how.environment = {{"CRULLER_BUNDLES", "second.bundle"}, {"CRULLER_COMPILER", "none"}, {"CRULLER_CACHE_DIR", "none"}};
  CHECK(run_program({recording.begin() + 4, recording.end()}, how).out == sum(4, "bundled", 5));
}

}  // namespace cruller::test
