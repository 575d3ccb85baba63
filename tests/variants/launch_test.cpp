// Which launches take a variant, which cause one, and what may go wrong meanwhile.
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <numeric>

#include "variants/stage.h"

namespace cruller::test {
namespace {

using Catch::Contains;

/// window.cl, on 64 work-items.
struct Window {
  explicit Window(const Session& session, cl_program program = nullptr)
      : cl(session),
        kernel(program ? make(clCreateKernel, program, "run") : cl.kernel(source())),
        in(cl.buffer(ramp())) {
    set(4, 0);
  }
  static std::string source() { return read_file(source_dir() / "tests/variants/window.cl"); }
  static std::vector<int> ramp() {
    std::vector<int> values(1024);
    std::iota(values.begin(), values.end(), 0);
    return values;
  }
  void set(int new_radius, int new_frame) {
    Session::set_args(kernel, in, out, radius = new_radius, frame = new_frame);
  }
  bool launch() const {
    const bool was_variant = Stage::launch(cl, kernel, grid);
    CHECK(is_right());
    return was_variant;
  }
  bool is_right() const {
    return cl.read<int>(out)[63] == (frame + 63 * radius * radius + radius * (radius - 1) / 2) / radius;
  }
  bool rehearse() const { return Stage::rehearse(cl, kernel, grid) && is_right(); }

  const Session cl;
  Kernel kernel;
  const Mem in, out = cl.buffer(64 * sizeof(int));
  const Grid grid{{64}};
  int radius = 0, frame = 0;
};

void use_as_compiler(const TempDir& dir, const std::string& script) {
  const auto path = dir.write("compiler.sh", "#!/bin/sh\n" + script + "\n");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  cruller_set("CRULLER_COMPILER", path.c_str());
}

std::string binary_of(cl_program program) {
  std::string bytes(ask<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* place = bytes.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, static_cast<void*>(&place), nullptr));
  return bytes;
}

Program built(const Program& program) {
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  return program;
}

}  // namespace

TEST_CASE_METHOD(Stage, "a launch takes a variant only if all its facts hold") {
  const Session cl(GENERATE(from_range(devices())));
  const Kernel kernel = cl.kernel(R"(
      typedef struct { int step, frame; } Pace;
      kernel void run(global int* a, global int* b, int n, int2 pair, Pace pace) {
        int i = get_global_id(0);
        a[i] = 1;
        b[i] = 2;
        a[i] += 1000 / n + 100000 / get_local_size(0) + 7000000 / get_global_size(0) + (3 << pair.y) + 500 / pace.step;
      })");
  struct Setup {
    size_t global = 64, group = 16;
    bool is_aliased = false;
    int n = 3;
    cl_int2 pair{{0, 2}};
    std::array<int, 2> pace{7, 0};
  };
  const Mem a = cl.buffer(1024), b = cl.buffer(1024);
  const auto run = [&](const Setup& s) {
    Session::set_args(kernel, a, s.is_aliased ? a : b, s.n, s.pair, s.pace);
    const bool was_variant = launch(cl, kernel, {{s.global}, {s.group}});
    CHECK(cl.read<size_t>(a)[0] % (size_t{1} << 32) ==
          1 + s.is_aliased + 1000 / s.n + 100000 / s.group + 7000000 / s.global + (3 << s.pair.s[1]) + 500 / s.pace[0]);
    return was_variant;
  };
  for (int frame = 0; frame < 3; ++frame) CHECK(!run({.pace = {7, frame}}));
  await_background();
  INFO(said());
  CHECK(run({.pace = {7, 99}}));
  for (const Setup& other : {Setup{.global = 32}, Setup{.group = 8}, Setup{.is_aliased = true}, Setup{.n = 4},
                             Setup{.pair = {{0, 3}}}, Setup{.pace = {8, 0}}}) {
    CHECK(!run(other));
    CHECK(run({}));
  }
}

TEST_CASE_METHOD(Stage, "a variant is for its images' formats and its sampler alone") {
  const Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void run(read_only image2d_t in, sampler_t sampler, global uint* out) {
                                       *out = read_imageui(in, sampler, (int2)(5, 0)).x; })");
  const std::vector<uint8_t> pixels = {1, 2, 3, 4, 5, 6, 7, 8};
  const Mem out = cl.buffer(4);
  const auto run = [&](cl_image_format format, cl_addressing_mode mode, uint32_t expected) {
    const Mem image = cl.image(format, 2, 1, pixels.data());
    Session::set_args(kernel, image, make(clCreateSampler, cl.context, CL_FALSE, mode, CL_FILTER_NEAREST), out);
    const bool was_variant = launch(cl, kernel, {{1}});
    CHECK(cl.read<uint32_t>(out)[0] == expected);
    await_background();
    return was_variant;
  };
  for (int i = 0; i < 3; ++i) CHECK(run({CL_RG, CL_UNSIGNED_INT8}, CL_ADDRESS_CLAMP_TO_EDGE, 3) == (i == 2));
  CHECK(!run({CL_R, CL_UNSIGNED_INT8}, CL_ADDRESS_CLAMP_TO_EDGE, 2));
  CHECK(!run({CL_RG, CL_UNSIGNED_INT16}, CL_ADDRESS_CLAMP_TO_EDGE, 0x605));
  CHECK(!run({CL_RG, CL_UNSIGNED_INT8}, CL_ADDRESS_CLAMP, 0));
}

TEST_CASE_METHOD(Stage, "a program with variables of its own keeps to its general binary") {
  const Session cl;
  const Kernel kernel = cl.kernel(
      "global int total; kernel void run(global int* out, int n) { *out = total += 12 / n; }", "run", "-cl-std=CL3.0");
  const Mem out = cl.buffer(4);
  Session::set_args(kernel, out, 3);
  CHECK(!rehearse(cl, kernel, {{1}}));
  CHECK(cl.read<int>(out)[0] == 12);
}

TEST_CASE_METHOD(Stage, "CRULLER_SPECIALISE=off makes no variant, uses none, and keeps IR out of binaries") {
  const Session cl;
  REQUIRE(Window(cl).rehearse());
  const size_t with_ir = binary_of(cl.build(Window::source())).size();
  cruller_set("CRULLER_SPECIALISE", "Off");
  CHECK(!Window(cl).rehearse());
  const std::string binary = binary_of(cl.build(Window::source()));
  CHECK(binary[8] == 1);
  CHECK(binary.size() < with_ir);
}

TEST_CASE_METHOD(Stage,
                 "however a program was made, its variant serves the first launch of the next, with no compiler") {
  const Session cl(GENERATE(from_range(devices())));
  const std::string source = Window::source();
  const char* text = source.c_str();
  std::string bytes;
  std::function<Program()> make_program = [&] { return cl.build(source); };
  SECTION("from source") {}
  SECTION("from a binary") {
    bytes = binary_of(cl.build(source));
    std::filesystem::remove_all(dir.path() / "cache");
    make_program = [&] {
      const size_t size = bytes.size();
      const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
      return built(make(clCreateProgramWithBinary, cl.context, 1, &cl.device, &size, &data, nullptr));
    };
  }
  SECTION("by linking") {
    make_program = [&] {
      const Program object = make(clCreateProgramWithSource, cl.context, 1, &text, nullptr);
      check(clCompileProgram(object, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
      cl_program input = object;
      return make(clLinkProgram, cl.context, 0, nullptr, "", 1, &input, nullptr, nullptr);
    };
  }
  SECTION("from SPIR-V") {
    bytes =
        run_program({"spirv-as", "--target-env", "spv1.0", source_dir() / "tests/variants/window.spvasm", "-o", "-"})
            .out;
    make_program = [&] { return built(make(clCreateProgramWithIL, cl.context, bytes.data(), bytes.size())); };
  }
  Window first(cl, make_program());
  CHECK(!first.launch());
  INFO(said());
  CHECK(first.rehearse());
  cruller_set("CRULLER_COMPILER", "none");
  CHECK(Window(cl, make_program()).launch());
}

TEST_CASE_METHOD(Stage, "a program from a bundle gains variants where there is a compiler") {
  const Session cl;
  const std::string bundle = dir.path() / "a.bundle";
  REQUIRE(run_program({build_dir() / "cruller", "--cache-dir", "none", "bundle", "-o", bundle, "--target", "cpu",
                       source_dir() / "tests/variants/window.cl"})
              .status == 0);
  cruller_set("CRULLER_BUNDLES", bundle.c_str());
  CHECK(Window(cl).rehearse());
  cruller_set("CRULLER_COMPILER", "none");
  CHECK(Window(cl).launch());
}

TEST_CASE_METHOD(Stage, "a value that differed in an earlier run, and does not matter, is fixed no more") {
  const Session cl;
  for (int run = 0; run < 5; ++run) {
    Window window(cl);
    window.set(4, run);
    CHECK(window.rehearse());
  }
  CHECK(occurrences(said(), "ready in") == 2);
}

TEST_CASE_METHOD(Stage, "a million launches whose arguments keep changing cause few compiles, and take no more memory",
                 "[no-sanitizer]") {
  cruller_set("CRULLER_SPECIALISE", GENERATE("on", "always"));
  Window window{Session()};
  size_t early = 0;
  for (int launch = 0; launch < 1'000'000; ++launch) {
    window.set(1 + launch / 50 % 13, launch);
    check(window.cl.enqueue(window.kernel, window.grid));
    if (launch % 100 == 0) check(clFinish(window.cl.queue));
    if (launch == 200'000) await_background(), early = mallinfo2().uordblks;
  }
  CHECK(window.is_right());
  await_background();
  CHECK(mallinfo2().uordblks < early + (512 << 10));
  INFO(said());
  CHECK(occurrences(said(), "ready in") <= 8);
  CHECK_THAT(said(), !Contains("frame="));
}

TEST_CASE_METHOD(Stage, "a frame's number causes no compile, even where it shapes the code") {
  cruller_set("CRULLER_SPECIALISE", "on");
  const Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void run(global uint* out, uint frame) {
                                       uint v = 1; for (int i = 0; i < 100; i++) v = v * v + get_global_id(0) / frame;
                                       out[get_global_id(0)] = v; })");
  const Mem out = cl.buffer(1 << 22);
  for (uint32_t launch = 0; launch < 60; ++launch) cl.run(kernel, {{1 << 20}}, out, 1 + launch / 3);
  await_background();
  CHECK_THAT(said(), !Contains("frame="));
}

TEST_CASE_METHOD(
    Stage,
    "a compiler that is missing, crashes or talks rubbish, or a cache that cannot be written, costs only speed") {
  Window window{Session()};
  bool gains = false;
  SECTION("missing") { cruller_set("CRULLER_COMPILER", "none"); }
  SECTION("crashes") { use_as_compiler(dir, "kill -SEGV $$"); }
  SECTION("rubbish") { use_as_compiler(dir, "echo rubbish >&3"); }
  SECTION("no cache") {
    cruller_set("CRULLER_CACHE_DIR", (dir.write("file", "") / "cache").c_str());
    gains = true;
  }
  CHECK(window.rehearse() == gains);
  for (int i = 0; i < 10; ++i) CHECK(window.launch() == gains);
  await_background();
  CHECK(occurrences(said(), "\n") == 1);
}

TEST_CASE_METHOD(Stage, "no launch, release or fork waits for a compile", "[no-thread-sanitizer][no-emulator]") {
  const std::filesystem::path gate = dir.path() / "gate";
  {
    Window window{Session()};
    use_as_compiler(dir, "until [ -e '" + gate.string() + "' ]; do sleep 0.01; done; exec '" +
                             (build_dir() / "cruller-compiler").string() + "' \"$@\"");
    for (int i = 0; i < 10; ++i) CHECK(!window.launch());
    const pid_t child = fork();
    if (child == 0) _exit(launch(window.cl, window.kernel, window.grid) || !window.is_right());
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
  }
  dir.write(gate, "");
  await_background();
  cruller_set("CRULLER_COMPILER", "none");
  CHECK(Window(Session()).launch());
}

}  // namespace cruller::test
