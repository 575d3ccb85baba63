#include "cli/desk.h"

namespace cruller::test {

TEST_CASE_METHOD(Desk, "a warmed file is a hit for the program") {
  CHECK(report({"warm", "scaled.cl", "--options", "-D OFFSET=1"})["compiled"] == 1);
  CHECK(report({"warm", "scaled.cl", "--options=-DOFFSET=1"})["cached"] == 1);
  CHECK(host(1) == sum(1, "cached"));
  const auto entry = report({"list"}).at(0);
  CHECK(entry["kernels"] == "run");
  CHECK(entry["headers"] == nlohmann::json{"scale.h"});
  CHECK(report({"doctor"})["ok"] == true);
}

TEST_CASE("the doctor points out settings that have no effect") {
  const std::string said =
      run_program({build_dir() / "cruller", "--cache-dir", "none", "--compiler", "none", "doctor"},
                  {{{"CRULLER_THREADS", "all"}, {"CRULLER_LOG", "1"}, {"CRULLER_CACHE", "/tmp"}}, {}})
          .out;
  CHECK(occurrences(said, "is ignored") == 2);
  CHECK(occurrences(said, "CRULLER_CACHE=/tmp is not one of Cruller's") == 1);
}

TEST_CASE_METHOD(Desk, "wrong use ends with 2, and failure with 1, each with its cause") {
  dir.write("empty.cl", "");
  dir.write("clock.cl", "constant char when[] = __DATE__;");
  const std::tuple<Words, int, const char*> cases[] = {
      {{}, 2, "Usage"},
      {{"polish"}, 2, "polish"},
      {{"warm"}, 2, "--rebuild"},
      {{"warm", "scaled.cl", "--target", "z80"}, 2, "x86-64-v2"},
      {{"warm", "scaled.cl", "--options", "-cl-nothing"}, 2, "-cl-nothing"},
      {{"warm", "scaled.cl"}, 1, "OFFSET"},
      {{"warm", "absent.cl"}, 1, "absent.cl: No such file"},
      {{"warm", "empty.cl"}, 1, "empty"},
      {{"warm", "clock.cl"}, 1, "__DATE__"},
      {{"warm", "scaled.cl", "--compiler", "none"}, 1, "turned off"},
      {{"warm", "scaled.cl", "--cache-dir", "scale.h/cache"}, 1, "Not a directory"},
      {{"clear", "--older-than", "30"}, 2, "not an age"},
      {{"clear", "--key", ""}, 2, "needs a value"},
      {{"clear", "--key", "abc"}, 1, "no entry"},
      {{"export", "-o", "a.bundle"}, 1, "empty"},
      {{"import", "scaled.cl"}, 1, "not a Cruller bundle"},
      {{"compile", "scaled.cl"}, 1, "scaled.cl:3"},
      {{"compile", "scaled.cl", "--options", "-DOFFSET=1", "--emit", "nothing"}, 2, "no stage"},
      {{"record", "-o", "a.builds", "--", "true"}, 1, "built no program"},
      {{"record", "-o", "a.builds", "--", "./absent"}, 1, "cannot run ./absent"},
      {{"serve"}, 2, "--socket"},
      {{"serve", "--socket", "scale.h"}, 1, "in the way"},
  };
  for (const auto& [words, status, cause] : cases) {
    CAPTURE(words);
    const Ended ended = cruller(words);
    CHECK(ended.status == status);
    CHECK_THAT(ended.err, Contains(cause));
  }
}

TEST_CASE_METHOD(Desk, "a stage goes to the output file in the place of the binary") {
  const Ended ended = cruller(
      {"compile", "scaled.cl", "--options", "-DOFFSET=1", "--target", "sm_90", "--emit", "asm", "-o", "scaled.ptx"});
  REQUIRE(ended.status == 0);
  CHECK(ended.out.empty());
  CHECK_THAT(read_file(dir.path() / "scaled.ptx"), Catch::StartsWith("//") && Contains(".target sm_90"));
}

TEST_CASE_METHOD(Desk, "entries are cleared by age, device or key") {
  for (const char* options : {"-DOFFSET=1", "-DOFFSET=2"})
    must({"warm", "scaled.cl", "--options", options, "--target", "x86-64-v2,x86-64-v3"});
  CHECK(report({"stats"})["targets"] == nlohmann::json{{"x86-64-v2", 2}, {"x86-64-v3", 2}});
  CHECK(report({"clear", "--older-than", "1d"})["removed"] == 0);
  CHECK(report({"clear", "--device", "gen"})["removed"] == 0);
  CHECK(report({"clear", "--device", "x86-64-v3", "--older-than", "0s"})["removed"] == 2);
  CHECK(report({"clear", "--key", report({"list"})[0]["key"].get<std::string>().substr(0, 8)})["removed"] == 1);
  CHECK(report({"clear"})["removed"] == 1);
  CHECK(report({"stats"})["entries"] == 0);
}

TEST_CASE_METHOD(Desk, "verify finds damage, and repair keeps the rest") {
  host(1);
  host(2);
  must({"verify"});
  std::string bytes = read_file(dir.path() / "cache/cache.db");
  bytes[bytes.find("-DOFFSET=1")] ^= 1;
  dir.write("cache/cache.db", bytes);
  CHECK(cruller({"verify"}).status == 1);
  CHECK(cruller({"doctor"}).status == 1);
  CHECK(cruller({"export", "a.bundle"}).status == 1);
  must({"verify", "--repair"});
  must({"verify"});
  CHECK(host(2) == sum(2, "cached"));

  dir.write("cache/cache.db", "no database at all, but long enough to be taken for one");
  must({"clear"});
  must({"verify"});
}

TEST_CASE_METHOD(Desk, "a bundle is the same from any cache, and can be imported") {
  host(1);
  host(2);
  must({"export", "-o", "a.bundle"});
  how.environment["CRULLER_CACHE_DIR"] = dir.path() / "second";
  host(2);
  host(1);
  must({"export", "-o", "b.bundle"});
  CHECK((read_file(dir.path() / "a.bundle") == read_file(dir.path() / "b.bundle")));
  CHECK(fs::status(dir.path() / "a.bundle").permissions() == fs::perms(0444));
  CHECK(report({"verify", "a.bundle"})["entries"] == 2);

  must({"clear"});
  CHECK(report({"import", "a.bundle"})["imported"] == 2);
  CHECK(report({"import", "a.bundle"})["present"] == 2);
  CHECK(host(1) == sum(1, "cached"));
}

TEST_CASE_METHOD(Desk, "after an upgrade, one command rebuilds the cache, with no source at hand") {
  std::string compiler = read_file(build_dir() / "cruller-compiler");
  compiler[compiler.find(std::string_view("\3\0\0\0GNU\0", 8)) + 8] ^= 1;
  fs::permissions(dir.write("upgraded", compiler), fs::perms::owner_all);
  host(1);
  how.environment["CRULLER_COMPILER"] = dir.path() / "upgraded";
  CHECK(report({"stats"})["of_other_compilers"] == 1);
  fs::rename(dir.path() / "scale.h", dir.path() / "away");
  CHECK(report({"warm", "--rebuild"})["compiled"] == 1);
  fs::rename(dir.path() / "away", dir.path() / "scale.h");
  CHECK(report({"stats"})["entries"] == 1);
  CHECK(host(1) == sum(1, "cached"));
}

TEST_CASE_METHOD(Desk, "settings work as people type them") {
  const auto [variable, value] = GENERATE(table<const char*, const char*>({{"CRULLER_CACHE_SIZE", "500mb"},
                                                                           {"CRULLER_CACHE_SIZE", "1.5G"},
                                                                           {"CRULLER_CACHE_SIZE", "\"64M\"\r"},
                                                                           {"CRULLER_CACHE_DIR", "~/cache\r"},
                                                                           {"CRULLER_DEVICE", " CPU "},
                                                                           {"CRULLER_CPU_TARGET", "X86_64-v2"},
                                                                           {"CRULLER_COMPILE_TIMEOUT", "2m"}}));
  CAPTURE(variable, value);
  const Launching clean = how;
  how.environment["HOME"] = dir.path();
  how.environment[variable] = value;
  CHECK(host(1) == sum(1, "compiled"));
  how = clean;
  CHECK(report({"stats"})["entries"] == 1);
}

TEST_CASE_METHOD(Desk, "a size limit that cannot be read is named, and builds are still kept") {
  how.environment["CRULLER_CACHE_SIZE"] = "1,5G";
  CHECK_THAT(run_program(host_words(1), how).err, Contains("CRULLER_CACHE_SIZE: '1,5G' is not a size"));
  CHECK(host(1) == sum(1, "cached"));
  CHECK(cruller({"doctor"}).status == 1);
}

TEST_CASE_METHOD(Desk, "the doctor fails on a machine that can build nothing") {
  must({"bundle", "-o", "gen.bundle", "scaled.cl", "--options", "-DOFFSET=1", "--target", "gen9"});
  must({"bundle", "-o", "cpu.bundle", "scaled.cl", "--options", "-DOFFSET=1", "--target", "x86-64-v2"});
  how.environment["CRULLER_COMPILER"] = "none";
  how.environment["CRULLER_BUNDLES"] = "gen.bundle";
  CHECK(cruller({"doctor"}).status == 0);  // The cache has the entry.
  const Ended ended = cruller({"--cache-dir", "none", "doctor"});
  CHECK(ended.status == 1);
  CHECK_THAT(ended.out, Contains("can build nothing"));
  how.environment["CRULLER_BUNDLES"] = "cpu.bundle";
  CHECK(cruller({"--cache-dir", "none", "doctor"}).status == 0);
}

TEST_CASE_METHOD(Desk, "no command writes over what it reads") {
  fs::create_symlink("scaled.cl", dir.path() / "link");
  dir.write("own.cl", "#include \"own.h\"\nkernel void k() {}");
  dir.write("own.h", "// Mine.");
  host(1);
  const std::pair<Words, const char*> cases[] = {
      {{"compile", "scaled.cl", "--options", "-DOFFSET=1", "-o", "./scaled.cl"}, "scaled.cl"},
      {{"compile", "scaled.cl", "--options", "-DOFFSET=1", "-o", "link"}, "scaled.cl"},
      {{"compile", "scaled.cl", "--options", "-DOFFSET=1", "--emit", "asm", "-o", "scale.h"}, "scale.h"},
      {{"bundle", "scaled.cl", "--options", "-DOFFSET=1", "-o", "scaled.cl"}, "scaled.cl"},
      {{"bundle", "scaled.cl", "--options", "-DOFFSET=1", "-o", "scale.h"}, "scale.h"},
      {{"embed", "own.cl", "-o", "own.c"}, "own.h"},
      {{"export", "-o", "cache/cache.db"}, "cache/cache.db"},
  };
  for (const auto& [words, file] : cases) {
    CAPTURE(words);
    const std::string before = read_file(dir.path() / file);
    const Ended ended = cruller(words);
    CHECK(ended.status == 2);
    CHECK_THAT(ended.err, Contains("would overwrite"));
    CHECK((read_file(dir.path() / file) == before));
  }
}

}  // namespace cruller::test
