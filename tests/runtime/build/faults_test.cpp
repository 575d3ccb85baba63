// Trouble with the cache costs only time. Trouble with the compiler or the program fails one build, with its cause.
#include <sqlite3.h>
#include <sys/stat.h>

#include <csignal>
#include <future>

#include "common/limits.h"
#include "runtime/build/workshop.h"

namespace cruller::test {
namespace {

using Catch::Contains;

std::string as_utf16(std::string_view text, bool big_endian) {
  std::string wide = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : text) wide += big_endian ? concat('\0', c) : concat(c, '\0');
  return wide;
}

}  // namespace

TEST_CASE_METHOD(Workshop, "a damaged cache costs one compile") {
  source = kernel;
  build();
  const std::string sound = read_file("cache/cache.db");
  std::string flipped = sound;
  for (size_t at = 194; at < flipped.size(); at += 97) flipped[at] ^= 4;
  for (const std::string& bytes :
       {sound.substr(0, sound.size() / 2), std::string(), std::string(sound.size(), '\0'), flipped}) {
    dir.write("cache/cache.db", bytes);
    CHECK(outcome() == "NAME compiled");
    CHECK(outcome() == "NAME cached");
  }
  std::filesystem::remove_all("cache");
  CHECK(outcome() == "NAME compiled");
  CHECK(outcome() == "NAME cached");
}

TEST_CASE_METHOD(Workshop, "a cache that cannot be used is a note in the log") {
  source = kernel;
  build();
  std::string cause;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> holder(nullptr, sqlite3_close);
  SECTION("a file is in its way") {
    set_setting(Setting::cache_dir, (dir.write("file", "") / "cache").string());
    cause = "Not a directory";
  }
  SECTION("others can write it") {
    chmod("cache", 0777);
    cause = "other users can write";
  }
  SECTION("a stuck process has locked it") {
    sqlite3* handle = nullptr;
    sqlite3_open("cache/cache.db", &handle);
    holder.reset(handle);
    sqlite3_exec(handle, "BEGIN EXCLUSIVE", nullptr, nullptr, nullptr);
    cause = "locked by another process";
  }
  const build::Result result = build();
  CHECK(result.status == build::Status::ok);
  CHECK(result.origin == build::Origin::compiler);
  CHECK_THAT(result.log, Contains(cause) && Contains("continuing without a cache"));
}

TEST_CASE_METHOD(Workshop, "threads that race on an empty cache each get their own program") {
  set_setting(Setting::log, "");
  std::vector<std::future<build::Result>> results(8);
  for (int i = 0; i < 8; ++i) {
    results[i] = std::async(std::launch::async,
                            [&, i] { return build::build_program(kernel, concat("-DNAME=k", i % 2), target); });
  }
  for (int i = 0; i < 8; ++i) CHECK(results[i].get().binary.kernels.at(0).name == concat("k", i % 2));
}

TEST_CASE_METHOD(Workshop, "a compiler that crashes, hangs, babbles or is missing fails the build") {
  source = kernel;
  set_setting(Setting::compile_timeout, "1");
  for (const auto& [script, cause] :
       {std::pair{"kill -SEGV $$", "crashed with signal 11"},
        {"exit 3", "exited with status 3"},
        {"exec sleep 100", "timed out"},
        {"echo no such protocol >&3", "does not speak"},
        {R"(printf '\10\0\0\0\1\1\0\0\0\0\0\0\0' >&3; exec sleep 100)", "time limit of 1 s"},
        {R"(printf '\10\0\0\0\1\2\0\0\0\0\0\0\0' >&3)", "version 2 of the protocol"}}) {
    use_script_as_compiler(script);
    CHECK_THAT(outcome(), Contains(cause) && Contains("compiler.sh"));
  }
  set_setting(Setting::compiler, "/no/such/compiler");
  CHECK(build().status == build::Status::no_compiler);
  CHECK_THAT(outcome(), Contains("/no/such/compiler: No such file"));
}

TEST_CASE_METHOD(Workshop, "a host may ignore SIGCHLD") {
  source = kernel;
  const auto earlier = std::signal(SIGCHLD, SIG_IGN);
  CHECK(outcome() == "NAME compiled");
  use_script_as_compiler("kill -SEGV $$");
  CHECK_THAT(outcome("-DOTHER"), Contains("crashed"));
  std::signal(SIGCHLD, earlier);
}

TEST_CASE_METHOD(Workshop, "programs beyond the limits, or that hurt compilers, are refused by cause") {
  std::string nested;
  for (int i = 0; i < 2'000'000; ++i) nested += "+ ";
  dir.write("self.h", "#include \"self.h\"\n");
  std::filesystem::resize_file(dir.write("huge.h", ""), limits::source_size + 1);
  mkfifo("pipe.h", 0600);
  for (const auto& [text, cause] : {std::pair<std::string, std::string>{"#include \"self.h\"", "nested too deeply"},
                                    {"#include \"huge.h\"", "huge.h is larger than the limit of 64 MiB"},
                                    {"#include \"pipe.h\"", "file not found"},
                                    {"#include \"/dev/zero\"", "file not found"},
                                    {std::string(limits::source_size + 1, ' '), "the limit is 64 MiB"},
                                    {concat("constant int x = ", nested, "1;"), "nested too deeply"},
                                    {"kernel void k() { __asm__ volatile(\"nothing\"); }", "inline assembly"},
                                    {"int nowhere(); kernel void k() { nowhere(); }", "nowhere"},
                                    {"kernel void k() { misspelt; }", "misspelt"}}) {
    source = text;
    const build::Result result = build();
    CHECK(result.status == build::Status::failed);
    CHECK_THAT(result.log, Contains(cause));
  }
  CHECK(build("-cl-no-such-thing").status == build::Status::bad_options);
}

TEST_CASE_METHOD(Workshop, "files as people save them build the same as clean ones") {
  const std::string header = "#pragma once\n#define NAME \\\n  one\n";
  const std::string clean = source;
  const std::string options = "-I \"Zoë's kernels\"";
  dir.write("Zoë's kernels/v.h", header);
  const std::string code = build(options).binary.code;
  REQUIRE(!code.empty());
  const std::function<std::string(std::string)> savers[] = {
      [](const std::string& text) { return "\xef\xbb\xbf" + text; },
      [](const std::string& text) { return "// \xa9 M\xfcller\n/* \xe9 */\n" + text; },
      [](const std::string& text) { return text.substr(0, text.size() - 1); },
      [](const std::string& text) { return as_utf16(text, false); },
      [](const std::string& text) { return as_utf16(text, true); },
      [](const std::string& text) { return as_utf16(text, false).substr(2); },
      [](std::string text) {
        for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos; at += 2) text.insert(at, "\r");
        return text;
      },
  };
  for (const auto& save : savers) {
    source = save(clean);
    dir.write("Zoë's kernels/v.h", save(header));
    const build::Result result = build(options + " -Werror");
    CHECK(result.log.empty());
    CHECK((result.binary.code == code));
  }
  source = as_utf16(clean, false).substr(0, 3);  // As `strlen` leaves it.
  CHECK_THAT(outcome(), Contains("UTF-16"));
}

TEST_CASE_METHOD(Workshop, "binary data as a source or a header gets one short complaint") {
  const std::string data = read_file("/proc/self/exe").substr(0, 4096);
  dir.write("v.h", data);
  if (GENERATE(false, true)) source = data;
  const std::string log = outcome();
  CHECK_THAT(log, Contains("binary data"));
  CHECK(log.size() < 500);
}

TEST_CASE_METHOD(Workshop, "what older compilers only warned of still builds") {
  source = "inline f(int* p) { return p; }\nkernel void k(global int* out) { float x; out[0] = f(&x); }";
  CHECK(outcome() == "k compiled");
  CHECK(build("-Werror").status == build::Status::failed);
}

}  // namespace cruller::test
