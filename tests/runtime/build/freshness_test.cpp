// A build sees what its source means now, and says why it missed.
#include "cache/bundle.h"
#include "cache/store.h"
#include "common/build_id.h"
#include "runtime/build/workshop.h"

namespace cruller::test {
namespace {

using Catch::Contains;

struct Bundling : Workshop {
  /// Moves all that the cache holds into a bundle.
  void seal() const {
    const cache::Store store(dir.path() / "cache", std::chrono::seconds(1));
    std::vector<cache::Entry> entries;
    store.each([&](const cache::Row& row) { entries.push_back(row.entry); });
    store.replace({});
    std::filesystem::permissions(dir.write("bundles/a.bundle", cache::write_bundle(entries)),
                                 std::filesystem::perms::owner_all);
    set_setting(Setting::bundles, (dir.path() / "bundles").string());
  }
};

}  // namespace

TEST_CASE_METHOD(Workshop, "an edited header misses, though its size and date are the same") {
  dir.write("a/v.h", "#include \"deep/w.h\"\n");
  const auto header = dir.write("a/deep/w.h", "#define NAME one\n");
  const auto date = std::filesystem::last_write_time(header);
  CHECK(outcome("-I a") == "one compiled");
  CHECK_THAT(said, Contains("new source"));
  CHECK(outcome("  -Ia ") == "one cached");
  std::filesystem::last_write_time(dir.write(header, "#define NAME two\n"), date);
  CHECK(outcome("-I a") == "two compiled");
  CHECK_THAT(said, Contains("header a/deep/w.h changed"));
  dir.write(header, "#define NAME one\n");
  CHECK(outcome("-I a") == "one cached");
}

TEST_CASE_METHOD(Workshop, "a header that appears or goes misses") {
  dir.write("b/v.h", "#define NAME one\n");
  CHECK(outcome("-I a -I b") == "one compiled");
  dir.write("a/v.h", "#define NAME two\n");
  CHECK(outcome("-I a -I b") == "two compiled");
  CHECK_THAT(said, Contains("header a/v.h appeared"));
  std::filesystem::remove("a/v.h");
  std::filesystem::remove("b/v.h");
  CHECK_THAT(outcome("-I a -I b"), Contains("'v.h' file not found"));
  CHECK_THAT(said, Contains("is gone"));
}

TEST_CASE_METHOD(Workshop, "a header that is only tested for counts") {
  source = concat("#if __has_include(\"v.h\")\n#define NAME two\n#else\n#define NAME one\n#endif\n", kernel);
  CHECK(outcome() == "one compiled");
  dir.write("v.h", "");
  CHECK(outcome() == "two compiled");
}

TEST_CASE_METHOD(Workshop, "the same options in another folder find that folder's headers") {
  for (const char* name : {"one", "two"}) {
    std::filesystem::current_path(dir.write(concat(name, "/v.h"), concat("#define NAME ", name)).parent_path());
    CHECK(outcome("-I .") == concat(name, " compiled"));
  }
}

TEST_CASE_METHOD(Workshop, "options count, in their order") {
  source = kernel;
  CHECK(outcome("-DNAME=one -DNAME=two") == "two compiled");
  CHECK(outcome("-DNAME=two -DNAME=one") == "one compiled");
  CHECK_THAT(said, Contains("another order"));
  CHECK(outcome("-DNAME=two -DNAME=one -cl-mad-enable") == "one compiled");
  CHECK_THAT(said, Contains("option -cl-mad-enable was added"));
}

TEST_CASE_METHOD(Workshop, "a program that reads the clock is never cached") {
  source = concat("constant char when[] = __TIME__;\n", kernel);
  CHECK(outcome() == "NAME compiled");
  CHECK(outcome() == "NAME compiled");
  CHECK_THAT(said, Contains("__TIME__"));
}

TEST_CASE_METHOD(Workshop, "a hit gives the warnings of its compile") {
  source = concat("#warning mind this\n", kernel);
  build();
  const build::Result hit = build();
  CHECK(hit.origin == build::Origin::cache);
  CHECK_THAT(hit.log, Contains("mind this"));
}

TEST_CASE_METHOD(Workshop, "another compiler misses, and with none any entry serves") {
  source = kernel;
  CHECK(outcome() == "NAME compiled");
  std::string head = read_file(build_dir() / "cruller-compiler").substr(0, elf_head_size);
  head[head.find(std::string_view("\3\0\0\0GNU\0", 8)) + 8] ^= 1;
  std::filesystem::permissions(dir.write("other", head), std::filesystem::perms::owner_all);
  set_setting(Setting::compiler, "./other");
  CHECK(build().status == build::Status::failed);
  CHECK_THAT(said, Contains("the compiler changed"));

  set_setting(Setting::compiler, "none");
  CHECK(outcome() == "NAME cached");
  const build::Result miss = build("-DMORE");
  CHECK(miss.status == build::Status::no_compiler);
  CHECK_THAT(miss.log, Contains("-DMORE was added") && Contains("CRULLER_COMPILER=none"));
}

TEST_CASE_METHOD(Workshop, "compiling and linking are cached, with their headers") {
  const auto make = [&](std::string_view header) {
    const build::Header headers[] = {{"v.h", header}};
    const auto caller = build::compile_program(
        "#include \"v.h\"\nint f(void); kernel void NAME(global int* p) { *p = f(); }", "", headers, target);
    const auto callee = build::compile_program("int f(void) { return 1; }", "", {}, target);
    const auto library = build::link_programs(std::array{&callee.binary}, "-create-library", target);
    return build::link_programs(std::array{&caller.binary, &library.binary}, "", target);
  };
  CHECK(make("#define NAME one").binary.kernels.at(0).name == "one");
  CHECK(make("#define NAME two").binary.kernels.at(0).name == "two");
  set_setting(Setting::compiler, "none");
  CHECK(make("#define NAME one").binary.kernels.at(0).name == "one");
}

TEST_CASE_METHOD(Bundling, "a bundle serves with its headers or with none, but not with others") {
  dir.write("a/v.h", "#define NAME one\n");
  build("-I a -I b");
  seal();
  CHECK(outcome("-I a -I b") == "one bundled");
  std::filesystem::remove("a/v.h");
  CHECK(outcome("-I a -I b") == "one bundled");
  dir.write(GENERATE("a/v.h", "b/v.h", "v.h"), "#define NAME two\n");
  CHECK(outcome("-I a -I b") == "two compiled");
}

TEST_CASE_METHOD(Bundling, "an older processor's entry serves from a bundle, or when there is no compiler") {
  source = kernel;
  build();
  const auto served = [&](const char* name) {
    return build::build_program(source, "", find_target(name)).binary.target;
  };
  set_setting(Setting::compiler, "none");
  CHECK(served("x86-64-v3") == "x86-64-v2");
  CHECK(served("gen9").empty());
  set_setting(Setting::compiler, "");
  seal();
  CHECK(served("x86-64-v3") == "x86-64-v2");
  set_setting(Setting::bundles, "");
  build();
  CHECK(served("x86-64-v3") == "x86-64-v3");
  seal();
  CHECK(served("x86-64-v3") == "x86-64-v3");
}

TEST_CASE_METHOD(Bundling, "with no headers, a bundle does not guess between meanings") {
  source = concat("#if __has_include(\"v.h\")\n#define NAME two\n#endif\n", kernel);
  dir.write("v.h", "");
  build();
  seal();
  std::filesystem::remove("v.h");
  CHECK(outcome() == "NAME compiled");
}

TEST_CASE_METHOD(Bundling, "a bundle that is damaged, or open to others, is passed over with a note") {
  source = kernel;
  build();
  seal();
  std::string bytes = read_file("bundles/a.bundle");
  bytes.back() ^= 1;
  const bool damage = GENERATE(true, false);
  if (damage) dir.write("bundles/a.bundle", bytes);
  if (!damage) std::filesystem::permissions("bundles/a.bundle", std::filesystem::perms::all);
  const build::Result result = build();
  CHECK(result.status == build::Status::ok);
  CHECK(result.origin == build::Origin::compiler);
  CHECK_THAT(result.log, Contains("a.bundle") && Contains(damage ? "damaged" : "other users"));
}

}  // namespace cruller::test
