#include <catch2/catch.hpp>

#include "chips.h"
#include "support/process.h"

namespace cruller::test {
namespace {

std::string build_log(const std::string& source, const std::string& target) {
  const TempDir folder;
  const Ended ended = run_program(
      {build_dir() / "cruller-compiler", folder.write("k.cl", source), "--target", target, "--emit", "stats"});
  return ended.out + ended.err;
}

}  // namespace

TEST_CASE("Each kernel of tests/gen/kernels gives the CPU's results on every chip") {
  constexpr std::array variants = {"-cruller-lanes=8 -cruller-registers=24", "-cruller-lanes=32", "-cl-opt-disable"};
  size_t turn = 0;
  for (const auto& file : std::filesystem::directory_iterator(source_dir() / "tests/gen/kernels")) {
    const Workload workload(read_file(file));
    const Workload::Outputs expected = workload.run(cpu_and_chips()[0]);
    for (size_t chip = 0; chip < chip_names.size(); ++chip) {
      if (!runs_on(workload.source(), chip_targets[chip])) continue;
      for (const char* options : {"", variants[turn++ % variants.size()]}) {
        INFO(file.path().stem() << " on " << chip_names[chip] << " " << options);
        CHECK_THAT(difference_on(chip, workload, expected, options), Catch::Equals(""));
      }
    }
  }
}

TEST_CASE("Denormal floats are kept from Gen8 on, unless the build says that they are zero") {
  for (size_t chip = 0; chip < chip_names.size(); ++chip) {
    const Session& cl = cpu_and_chips()[1 + chip];
    for (const bool flush : {false, true}) {
      const Mem value = cl.buffer(std::vector{0x1p-140F});
      cl.run(cl.kernel("kernel void run(global float* p) { *p *= 3; }", "run", flush ? "-cl-denorms-are-zero" : ""),
             {{1}}, value);
      const bool kept = !flush && !std::string_view(chip_targets[chip]).starts_with("gen7");
      CHECK(cl.read<float>(value)[0] == (kept ? 0x3p-140F : 0));
    }
  }
}

TEST_CASE("A quotient is right where the divisor's reciprocal is out of range") {
  const std::vector dividends = {0x3p-140F, 0x1p-20F, 0x1.fffffcp127F, 0x1.7p100F};
  const std::vector divisors = {0x1p-139F, -0x5p-143F, 0x1.ffffe6p127F, 0x1.bcdefp127F};
  const Session& cl = cpu_and_chips()[1];
  const Mem values = cl.buffer(dividends);
  cl.run(cl.kernel("kernel void run(global float* a, global float* b) { a[get_global_id(0)] /= b[get_global_id(0)]; }"),
         {{dividends.size()}}, values, cl.buffer(divisors));
  const auto quotients = cl.read<float>(values);
  for (size_t i = 0; i < quotients.size(); ++i)
    CHECK_THAT(quotients[i], Catch::WithinULP(dividends[i] / divisors[i], 2));
}

TEST_CASE("A 3D image can be as wide as the chip says") {
  for (size_t chip = 0; chip < chip_names.size(); ++chip) {
    const Session& cl = cpu_and_chips()[1 + chip];
    const auto width = ask<size_t>(clGetDeviceInfo, cl.device, CL_DEVICE_IMAGE3D_MAX_WIDTH);
    CHECK(width == (std::string_view(chip_targets[chip]) == "gen9" ? 16384 : 2048));
    std::vector<uint32_t> texels(width * 2);
    texels.back() = 77;
    const cl_image_format format{CL_R, CL_UNSIGNED_INT32};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, width, 1, 2, 0, 0, 0, 0, 0, {}};
    const Mem last = cl.buffer(4);
    cl.run(cl.kernel("kernel void run(read_only image3d_t image, global uint* last) {"
                     "  *last = read_imageui(image, get_image_dim(image) - 1).x; }"),
           {{1}}, make(clCreateImage, cl.context, CL_MEM_COPY_HOST_PTR, &format, &shape, texels.data()), last);
    CHECK(cl.read<uint32_t>(last)[0] == 77);
  }
}

TEST_CASE("A structure argument that is read as a table is not copied for each work-item") {
  const std::string reads = R"(typedef struct { char pad; int values[300]; } Table;
    kernel void run(global int* p, char shift, Table table) { CHANGE; p[get_global_id(0)] = table.values[p[get_global_id(0)] + shift]; })";
  CHECK_THAT(build_log("#define CHANGE\n" + reads, "gen9"), Catch::Contains(" 0 bytes private"));
  std::array<int, 301> table{};
  for (int i = 0; i < 300; ++i) table[1 + i] = i * i;
  for (const Session& cl : cpu_and_chips()) {
    for (const bool changes : {false, true}) {
      const Mem values = cl.buffer(std::vector{298, 0, 6});
      cl.run(cl.kernel(reads, "run", changes ? "-DCHANGE=table.values[p[get_global_id(0)]+1]++" : "-DCHANGE="), {{3}},
             values, char{1}, table);
      CHECK(cl.read<int>(values) == std::vector{299 * 299 + changes, 1 + changes, 49 + changes});
    }
  }
}

TEST_CASE("The width follows from the pressure on registers") {
  const auto with_live_values = [](int count) {
    return build_log("#define N " + std::to_string(count) + R"(
      kernel void run(global float* p, int rounds) {
        float v[N];
        _Pragma("unroll") for (int i = 0; i < N; ++i) v[i] = p[get_global_id(0) + 999 * i];
        while (rounds--) _Pragma("unroll") for (int i = 0; i < N; ++i) v[i] *= v[(i + 1) % N];
        _Pragma("unroll") for (int i = 0; i < N; ++i) p[get_global_id(0) + 777 * i] = v[i];
      })",
                     "gen9");
  };
  CHECK_THAT(with_live_values(20), Catch::Contains("SIMD32") && Catch::Contains(" 0 bytes spilled"));
  CHECK_THAT(with_live_values(45), Catch::Contains("SIMD16") && Catch::Contains(" 0 bytes spilled"));
  CHECK_THAT(with_live_values(100), Catch::Contains("SIMD8") && Catch::Contains(" 0 bytes spilled"));
  CHECK_THAT(with_live_values(150), Catch::Contains("SIMD8") && !Catch::Contains(" 0 bytes spilled"));
}

TEST_CASE("A kernel that uses sub-groups gets at most 16 lanes, unless it asks for more") {
  const std::string helper = "uint lane(void) { return get_sub_group_local_id(); }";
  const std::string kernel = "kernel void run(global uint* p) { p[get_global_id(0)] = lane(); }";
  CHECK_THAT(build_log(helper + kernel + "kernel void plain(global uint* p) { p[get_global_id(0)] = 1; }", "gen9"),
             Catch::Contains("run: SIMD16") && Catch::Contains("plain: SIMD32"));
  CHECK_THAT(build_log(helper + "__attribute__((intel_reqd_sub_group_size(32)))" + kernel, "gen9"),
             Catch::Contains("SIMD32"));
}

TEST_CASE("A kernel that a generation cannot run is refused with the reason") {
  CHECK_THAT(build_log("__attribute__((intel_reqd_sub_group_size(32))) kernel void run() {}", "gen7"),
             Catch::Contains("kernel run for gen7: it asks for 32 lanes"));
  CHECK_THAT(build_log("kernel void run(global int* p) { int big[100000]; big[p[0]] = 1; p[1] = big[p[2]]; }", "gen9"),
             Catch::Contains("400000 bytes of private memory"));
  const auto with_width = [](const std::string& width) {
    return build_log(
        "kernel void run(read_only image2d_t image, global int* p) { p[0] = intel_sub_group_media_block_read_uc(0, " +
            width + ", 2, image); }",
        "gen9");
  };
  CHECK_THAT(with_width("p[1]"), Catch::Contains("width and height must be constants"));
  CHECK_THAT(with_width("6"), Catch::Contains("cannot be 6 bytes wide"));
}

TEST_CASE("A jump of more than 256 KiB is refused on Gen7, which would take it elsewhere") {
  const std::string source = R"(#define TEN(step) step step step step step step step step step step
    kernel void run(global uint* p, int wanted) {
      uint x = p[get_global_id(0)];
      if (wanted) { TEN(TEN(TEN(TEN(x += mul_hi(x, x);)))) }
      p[get_global_id(0)] = x;
    })";
  CHECK_THAT(build_log(source, "gen7"), Catch::Contains("too long for the branches of gen7"));
}

TEST_CASE("A kernel that never ends can be built") {
  for (const char* target : {"gen7", "gen9"}) {
    CHECK_THAT(build_log("kernel void run(global volatile int* p) { if (p[get_global_id(0)]) for (;;) ++*p; }", target),
               Catch::StartsWith("run: SIMD"));
    CHECK_THAT(build_log("kernel void run(global volatile int* p) { for (;;) if (p[get_global_id(0)]) ++*p; }", target),
               Catch::StartsWith("run: SIMD"));
  }
}

}  // namespace cruller::test
