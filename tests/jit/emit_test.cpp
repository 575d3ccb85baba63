#include <catch2/catch.hpp>

#include "support/folders.h"
#include "support/kernel_generator.h"
#include "support/process.h"

namespace cruller::test {
namespace {

std::string emit(const std::string& source, const std::string& target, const std::string& stage) {
  const TempDir folder;
  const auto result = run_program({build_dir() / "cruller-compiler", folder.write("kernel.cl", source), "--target",
                                   target, "--emit", stage, "--options", "-w -cl-std=CL3.0"});
  INFO(result.err);
  REQUIRE(result.status == 0);
  return result.out;
}

}  // namespace

TEST_CASE("Each kind of access gets its own transform") {
  const auto [statement, remark] = GENERATE(table<std::string, std::string>({
      {"out[x] = in[clamp(x - 1, 0, n)];", "1 x contiguous load"},
      {"out[x] = in[x / 2];", "1 x load and shuffle"},
      {"out[x] = in[x * 2] - in[x * 2 + 1];", "run of neighbouring accesses"},
      {"for (int i = 0; i < n; ++i) out[x] += in[min(x + in[i], n)];", "contiguous if a check passes"},
      {"out[x] = in[(int)(x * 0.7f)];", "permutation"},
      {"out[x] = in[out[x]];", "table that is held in registers"},
      {"out[x] = clamp(in[x] * 3 - in[x + 1] * 2, 0, 255);", "16 bits"},
      {"int s = 0; for (int i = 0; i < 8; ++i) s += abs_diff(in[x * 8 + i], in[x * 8 + n + i]); out[x] = s / 9;",
       "differences of bytes"},
      {"int s = 0; for (int i = 0; i < n; ++i) s += in[x * n + i]; out[x] = s / 9;", "along a row"},
      {"int s = 0; for (int i = 0; i < n; ++i) s += in[x * 200 + i]; out[x] = s / 9;", "runs 32 work-items"},
      {"out[x * 4096] = in[x];", "runs 8 work-items"},
      {"int e = 7; for (int m = 128; !(in[x] & m) && e > 0; m >>= 1) --e; out[x] = e;", "block that runs with no test"},
      {"out[x * n + get_global_id(1)] = in[x];", "prefetch of the next columns"},
      {"int i = out[x]; out[x] = in[i] + in[i + n] + in[i * n] + in[i * i];", "prefetch for a later packet"},
      {"if (in[x]) out[x] = 1;", "masked store"},
  }));
  CHECK_THAT(emit("kernel void run(global const uchar* in, global uchar* out, int n) { int x = get_global_id(0); " +
                      statement + " }",
                  "x86-64-v4", "remarks"),
             Catch::Contains(remark));
}

TEST_CASE("Registers spill to a stack that is aligned for them") {
  const auto [target, realignment] =
      GENERATE(table<std::string, std::string>({{"x86-64-v3", "$-32, %rsp"}, {"x86-64-v4", "$-64, %rsp"}}));
  const std::string code = emit(R"(kernel void run(global float* out, int n) {
    float16 a = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) * get_global_id(0), b = a + 1, c = a * a;
    for (int i = 0; i < n; ++i) a = a * b + c, b = b * c + a, c = c * a + b;
    float8 d = c.lo + c.hi;
    out[get_global_id(0)] = dot(d.lo, d.hi);
  })",
                                target, "asm");
  const std::string entry = code.substr(code.find("cruller.entry.run:"));
  CHECK_THAT(entry.substr(0, entry.find(".LBB")), Catch::Contains(realignment));
}

TEST_CASE("Each kind of access gets its own instructions on an NVIDIA card") {
  const auto [statement, instruction, count] = GENERATE(table<std::string, std::string, size_t>({
      // Four rows of a stencil share their loads.
      {"out[y * 99 + x] = in[y * 99 + x] + in[y * 99 + x + 99] + in[y * 99 + x + 198];", "ld.global.u8", 6 + 3},
      // Eight bytes at any address lie in three words.
      {"for (int i = 0; i < n; ++i) ((global uchar8*)out)[x * n + i] = vload8(i, in + x);", "ld.global.u8", 0},
      {"local uchar t[64]; t[x] = in[x]; barrier(1); ((global uchar16*)out)[x] = vload16(0, t + n);", "ld.shared.v4",
       0},
      // These two words are not neighbours, though their indices are.
      {"((global uint*)out)[get_local_id(0)] = *(global uint*)(in + x * 8u) ^ ((global uint*)in)[x * 8u + 1];",
       "ld.global.v2", 0},
      // Of a NaN, this instruction would give any NaN.
      {"((global float*)out)[get_local_id(0)] = as_float(as_uint(((global float*)in)[x]) ^ 1u << 31);", "neg.f32", 0},
      {"((global uchar4*)out)[get_local_id(0)] = min(((global uchar4*)in)[x], (uchar4)n);", "min.u16x2", 2},
  }));
  const std::string ptx = emit(
      "kernel void run(global const uchar* in, global uchar* out, int n) { int x = get_global_id(0), y = "
      "get_global_id(1); " +
          statement + " }",
      "sm_90", "asm");
  const std::string best = ptx.substr(0, ptx.find(".entry k0_1_run"));
  size_t found = 0;
  for (size_t at = 0; (at = best.find(instruction, at + 1)) != std::string::npos;) ++found;
  INFO(best);
  CHECK(found == count);
}

TEST_CASE("Kernels compile to PTX, which NVIDIA's assembler accepts where it is installed") {
  std::vector<std::string> sources;
  for (const auto& file : std::filesystem::recursive_directory_iterator(source_dir() / "benchmarks")) {
    if (file.path().extension() == ".cl") sources.push_back(read_file(file));
  }
  sources.emplace_back(
      "kernel void run(global int* p) { int a[] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3}; a[p[1]] = 0; *p = a[p[2]]; }");
  for (unsigned seed = 0; seed < 12; ++seed) sources.push_back(generate_kernel(seed).source());
  const bool has_assembler = run_program({"sh", "-c", "command -v ptxas"}).status == 0;
  for (size_t i = 0; i < sources.size(); ++i) {
    INFO(sources[i]);
    const std::string target = std::array{"sm_50", "sm_80", "sm_90"}[i % 3];
    const std::string ptx = emit(sources[i], target, "asm");
    CHECK_THAT(ptx, Catch::Contains(".target " + target) && Catch::Contains(".entry k0_0_run("));
    if (!has_assembler) continue;
    const TempDir folder;
    const auto result = run_program(
        {"ptxas", "--gpu-name", "sm_90", folder.write("kernel.ptx", ptx), "-o", folder.path() / "kernel.cubin"});
    INFO(result.err);
    CHECK(result.status == 0);
  }
}

TEST_CASE("Only a kernel with more than 4 KiB of parameters needs the newer PTX that allows them") {
  const auto with_images = [](int count) {
    std::string source = "kernel void run(global int* out";
    for (int i = 0; i < count; ++i) source += ", image2d_t in" + std::to_string(i);
    return emit(source + ") { *out = get_image_width(in0); }", "sm_80", "asm");
  };
  CHECK_THAT(with_images(64), Catch::Contains(".version 7.0"));
  CHECK_THAT(with_images(128), Catch::Contains(".version 8.1"));
}

TEST_CASE("A kernel with many image accesses is not unrolled, nor copied for the longest class of formats") {
  const auto with_windows = [](int count) {
    std::string source = "kernel void run(image2d_t in, global float* out) { int x = get_global_id(0); float sum = 0;";
    for (int y = 0; y < count; ++y)
      source += "for (int i = 0; i < 3; ++i) sum += read_imagef(in, (int2)(x + i, " + std::to_string(y) + ")).x;";
    return emit(source + "out[x] = sum; }", "x86-64-v3", "optimised");
  };
  CHECK_THAT(with_windows(2), Catch::Contains("@run.images3"));
  CHECK_THAT(with_windows(48),
             Catch::Contains("@run.images1") && !Catch::Contains("@run.images3") && Catch::Contains("unroll.disable"));
}

}  // namespace cruller::test
