// An install, as a stranger uses it.
#include <unistd.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <sstream>

#include "support/process.h"

namespace cruller::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view squares = "1 4 9 16 25 36 49 64\n";

std::string output_of(const std::vector<std::string>& command, const Launching& how = {}) {
  const Ended ended = run_program(command, how);
  INFO(command[0] << ": " << ended.out << ended.err);
  REQUIRE(ended.status == 0);
  return ended.out;
}

struct Installed {
  static const fs::path& prefix() {
    static const TempDir place;
    static const std::string log = output_of({"cmake", "--install", build_dir(), "--prefix", place.path()});
    return place.path();
  }

  void build_with_cmake(const fs::path& project) const {
    output_of({"cmake", "-G", "Ninja", "-S", project, "-B", dir.path(), "-DCMAKE_PREFIX_PATH=" + prefix().string()});
    CHECK_THAT(output_of({"cmake", "--build", dir.path()}), !Catch::Contains("#pragma message"));
  }

  const TempDir dir;
  const Launching how{
      {{"CRULLER_CACHE_DIR", "none"}, {"PATH", "/usr/bin"}, {"PKG_CONFIG_PATH", prefix() / "lib/pkgconfig"}},
      dir.path()};
};

}  // namespace

TEST_CASE_METHOD(Installed, "a C project builds with find_package, and uses the install's compiler") {
  build_with_cmake(source_dir() / "tests/packaging/consumer");
  CHECK(output_of({"./minimal"}, how) == squares);
  CHECK(read_file(dir.path() / "minimal").find(prefix() / "bin") != std::string::npos);

  Launching simulated = how;
  simulated.environment["CRULLER_DEVICE"] = "sim:skl";
  CHECK(output_of({"./simulating"}, simulated) == squares);
  CHECK(run_program({"./minimal"}, simulated).status != 0);
}

TEST_CASE_METHOD(Installed, "plain cc builds with pkg-config, statically too") {
  const std::string mode = GENERATE("", "-static");
  output_of({"sh", "-c", "cc " + mode + " \"$0\" $(pkg-config --cflags --libs cruller)",
             source_dir() / "examples/minimal/minimal.c"},
            how);
  CHECK(output_of({"./a.out"}, how) == squares);
}

TEST_CASE_METHOD(Installed, "the ICD file names the installed driver") {
  CHECK(read_file(prefix() / "etc/OpenCL/vendors/cruller.icd") == (prefix() / "lib/libcruller-icd.so\n"));
  CHECK(output_of({prefix() / "bin/cruller", "doctor"}, how).find(prefix() / "bin/cruller-compiler") !=
        std::string::npos);
}

TEST_CASE_METHOD(Installed, "bash completes subcommands, options and lists of targets") {
  const auto completions = [&](const std::string& words) {
    return output_of({"bash", "-c",
                      R"(. "$0/share/bash-completion/completions/cruller"; COMP_WORDS=("$0/bin/cruller" $1)
                         COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                         _cruller "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[*]}")",
                      prefix(), words});
  };
  CHECK(completions("--cache-dir warm/ ex") == "export");
  CHECK(completions("warm --reb") == "--rebuild");
  CHECK(completions("warm --target cpu,gen7") == "cpu,gen7 cpu,gen7.5");
}

TEST_CASE_METHOD(Installed, "the kiosk example is small, and draws its picture with no other file") {
  build_with_cmake(source_dir() / "examples/kiosk");
  const TempDir root;
  output_of({"strip", dir.path() / "kiosk", "-o", root.path() / "kiosk"});
  CHECK(fs::file_size(root.path() / "kiosk") < 3'000'000);
  const std::string picture = geteuid() == 0
                                  ? output_of({"/usr/sbin/chroot", root.path(), "/kiosk"})
                                  : output_of({root.path() / "kiosk"}, {{{"CRULLER_COMPILER", "none"}}, {}, true});
  const std::string head = "P6 640 360 255\n";
  REQUIRE(picture.size() == head.size() + 640 * 360 * 3);
  for (int pixel = 0; pixel < 640 * 360; pixel += 997) {
    const int row = pixel / 640;
    const double x = pixel % 640 / 45.0;
    const double y = row / 45.0;
    const double level = std::sin(x) + std::sin(y) + std::sin(2 * std::hypot(x - 7, y - 4));
    REQUIRE(static_cast<unsigned char>(picture[head.size() + pixel * 3 + 1]) ==
            Approx(127.5 + 127.5 * std::cos(level + 2)).margin(0.6));
  }
}

TEST_CASE("the archive defines no name outside OpenCL's and its own") {
  std::istringstream lines(
      output_of({"nm", "--extern-only", "--defined-only", "--portability", build_dir() / "libcruller.a"}));
  size_t count = 0;
  for (std::string line; std::getline(lines, line);) {
    std::string name;
    char type = 0;
    std::istringstream(line) >> name >> type;
    if (type == 0 || type == 'W' || type == 'V' || type == 'u') continue;  // A heading, or a template's instance.
    ++count;
    INFO(name);
    CHECK((name.starts_with("cl") || name.starts_with("cruller_") || name.starts_with("_ZN7cruller") ||
           name.starts_with("_ZNK7cruller") ||
           (name.starts_with("_ZT") && name.find("7cruller") != std::string::npos)));
  }
  CHECK(count > 100);
}

TEST_CASE_METHOD(Installed, "OpenCL.pc links the runtime, and does not look like Beignet to ffmpeg's configure") {
  Launching drop_in = how;
  drop_in.environment["PKG_CONFIG_PATH"] = prefix() / "lib/cruller/pkgconfig";
  const auto builds = [&](const fs::path& file) {
    return run_program({"sh", "-c", "cc \"$0\" $(pkg-config --cflags --libs OpenCL)", file}, drop_in).status == 0;
  };
  const auto program = [&](const std::string& body) {
    return dir.write("probe.c", "#include <CL/cl_intel.h>\nint main(void) { " + body + " }\n");
  };
  CHECK(!builds(program("clCreateImageFromFdINTEL_fn call = 0;")));
  CHECK(builds(program("clCreateBufferFromFdINTEL_fn call = 0; return !clCreateImageFromFdINTEL(0, 0, 0);")));
  REQUIRE(builds(source_dir() / "examples/minimal/minimal.c"));
  CHECK(output_of({"./a.out"}, how) == squares);

  program("clCreateImageFromFdINTEL_fn call = clCreateImageFromFdINTEL;");
  output_of({"sh", "-c", "cc probe.c $(pkg-config --cflags --libs cruller)"}, how);
}

}  // namespace cruller::test
