#include <CL/cl_intel.h>
#include <cruller/cruller.h>

#include "api/devices.h"
#include "common/float_state.h"
#include "support/folders.h"

namespace cruller::test {
namespace {

Program from_source(const Session& cl, const char* source) {
  return make(clCreateProgramWithSource, cl.context, 1, &source, nullptr);
}

int result_of(const Session& cl, cl_program program) {
  const Mem buffer = cl.buffer(std::vector<int>{1});
  cl.run(make(clCreateKernel, program, "run"), {{1}}, buffer, 2);
  return cl.read<int>(buffer)[0];
}

TEST_CASE("Beignet's dump options write their files, on a hit too") {
  const Session cl(api_devices().front());
  const TempDir folder;
  const std::string start = folder.path() / "dump.";
  const std::string options =
      "-dump-opt-llvm=" + start + "ll -dump-opt-asm=" + start + "s -dump-spir-binary=" + start + "bc";
  for (int build = 0; build < 2; ++build) {
    cl.build(add_source, options);
    CHECK_THAT(read_file(start + "ll"), Catch::Contains("@run("));
    CHECK_THAT(read_file(start + "s"), Catch::Contains("add"));
    const Program again = make(clCreateProgramWithLLVMIntel, cl.context, 1, &cl.device, (start + "bc").c_str());
    check(clBuildProgram(again, 0, nullptr, "", nullptr, nullptr));
    CHECK(result_of(cl, again) == 3);
    for (const char* suffix : {"ll", "s", "bc"}) std::filesystem::remove(start + suffix);
  }
  CHECK_THAT(cl.log(cl.build(add_source, "-dump-opt-asm=" + start + "none/s")),
             Catch::Contains("cannot write " + start + "none/s: No such file"));
}

TEST_CASE("a program comes back from its binary, and not from a damaged one") {
  ON_EACH_DEVICE();
  const Program program = cl.build(add_source);
  std::vector<unsigned char> bytes(ask<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
  const unsigned char* place = bytes.data();
  const size_t size = bytes.size();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr));

  const Program again = make(clCreateProgramWithBinary, cl.context, 1, &cl.device, &size, &place, nullptr);
  CHECK(code_of(clCreateKernel, again, "run") == CL_INVALID_PROGRAM_EXECUTABLE);
  check(clBuildProgram(again, 0, nullptr, nullptr, nullptr, nullptr));
  CHECK(result_of(cl, again) == 3);
  cruller_origin origin{};
  check(cruller_get_origin(again, cl.device, &origin));
  CHECK(origin == CRULLER_ORIGIN_HOST);

  for (cl_device_id other : api_devices()) {
    if (other != cl.device)
      CHECK(code_of(clCreateProgramWithBinary, Session(other).context, 1, &other, &size, &place, nullptr) ==
            CL_INVALID_BINARY);
  }
  bytes[size / 2] ^= 1;
  cl_int status = 0;
  CHECK(code_of(clCreateProgramWithBinary, cl.context, 1, &cl.device, &size, &place, &status) == CL_INVALID_BINARY);
  CHECK(status == CL_INVALID_BINARY);
}

TEST_CASE("a failed build has a log, and a program with kernels cannot be built again") {
  const Session cl(api_devices().front());
  const Program program = from_source(cl, "kernel void run(global int* p, int n) { *p = VALUE; }");
  CHECK(clBuildProgram(program, 0, nullptr, "-no-such-option", nullptr, nullptr) == CL_INVALID_BUILD_OPTIONS);
  CHECK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_BUILD_PROGRAM_FAILURE);
  CHECK_THAT(cl.log(program), Catch::Contains("VALUE"));
  check(clBuildProgram(program, 0, nullptr, "-DVALUE=9", nullptr, nullptr));
  CHECK(result_of(cl, program) == 9);
  const Kernel kernel = make(clCreateKernel, program, "run");
  CHECK(clBuildProgram(program, 0, nullptr, "-DVALUE=8", nullptr, nullptr) == CL_INVALID_OPERATION);
}

TEST_CASE("programs compile apart, with headers, and link") {
  ON_EACH_DEVICE();
  const Program header = from_source(cl, "int twice(int x);");
  const Program caller =
      from_source(cl, "#include \"twice.h\"\nkernel void run(global int* p, int n) { *p += twice(n); }");
  const Program callee = from_source(cl, "int twice(int x) { return 2 * x; }");
  cl_program headers[] = {header};
  const char* name = "twice.h";
  check(clCompileProgram(caller, 0, nullptr, nullptr, 1, headers, &name, nullptr, nullptr));
  cl_program inputs[] = {caller, callee};
  CHECK(code_of(clLinkProgram, cl.context, 0, nullptr, nullptr, 2, inputs, nullptr, nullptr) == CL_INVALID_OPERATION);
  check(clCompileProgram(callee, 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr));
  CHECK(code_of(clLinkProgram, cl.context, 0, nullptr, nullptr, 1, inputs, nullptr, nullptr) ==
        CL_LINK_PROGRAM_FAILURE);
  CHECK(result_of(cl, make(clLinkProgram, cl.context, 0, nullptr, nullptr, 2, inputs, nullptr, nullptr)) == 5);
}

TEST_CASE("a program comes from a file of LLVM's") {
  ON_EACH_DEVICE();
  const TempDir folder;
  const std::string path = folder.write("run.ll", R"(target triple = "spir64"
    define spir_kernel void @run(ptr addrspace(1) %p, i32 %n) {
      %tripled = mul i32 %n, 3
      store i32 %tripled, ptr addrspace(1) %p
      ret void
    })");
  const Program program = make(clCreateProgramWithLLVMIntel, cl.context, 1, &cl.device, path.c_str());
  check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  CHECK(result_of(cl, program) == 6);
  CHECK(code_of(clCreateProgramWithLLVMIntel, cl.context, 1, &cl.device, (path + ".absent").c_str()) ==
        CL_INVALID_PROGRAM);
}

TEST_CASE("bad arguments and ranges get the specification's codes") {
  ON_EACH_DEVICE();
  const Kernel kernel = cl.kernel(
      "kernel void run(global int* p, short n, local int* l, read_only image2d_t i) { l[0] = n; *p = l[n]; }");
  const Mem buffer = cl.buffer(4);
  const Mem image = cl.image({CL_R, CL_FLOAT}, 1, 1);
  CHECK(Session::set_arg(kernel, 4, 0) == CL_INVALID_ARG_INDEX);
  CHECK(Session::set_arg(kernel, 0, image) == CL_INVALID_MEM_OBJECT);
  CHECK(Session::set_arg(kernel, 1, 0) == CL_INVALID_ARG_SIZE);
  CHECK(Session::set_arg(kernel, 2, 0) == CL_INVALID_ARG_VALUE);
  CHECK(Session::set_arg(kernel, 3, buffer) == CL_INVALID_MEM_OBJECT);
  CHECK(cl.enqueue(kernel, {{1}}) == CL_INVALID_KERNEL_ARGS);
  Session::set_args(kernel, buffer, short{0}, Local{SIZE_MAX}, image);
  CHECK(cl.enqueue(kernel, {{1}}) == CL_OUT_OF_RESOURCES);
  check(Session::set_arg(kernel, 2, Local{4}));
  CHECK(cl.enqueue(kernel, {{1, 1, 1, 1}}) == CL_INVALID_WORK_DIMENSION);
  CHECK(cl.enqueue(kernel, {{10}, {4}}) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(cl.enqueue(kernel, {{size_t{1} << 31}}) == CL_INVALID_GLOBAL_WORK_SIZE);
  CHECK(cl.enqueue(kernel, {{64}, {}, {SIZE_MAX}}) == CL_INVALID_GLOBAL_OFFSET);
  CHECK(cl.enqueue(kernel, {{0}}) == CL_SUCCESS);
  check(Session::set_arg(kernel, 0, cl.buffer(4)));  // Released at once.
  CHECK(cl.enqueue(kernel, {{1}}) == CL_INVALID_MEM_OBJECT);
}

TEST_CASE("every work-item runs once, with its ids, whatever the shape") {
  ON_EACH_DEVICE();
  const Grid grid =
      GENERATE(Grid{{1, 1, 1}, {}, {0, 0, 0}}, Grid{{1009, 1, 1}, {}, {5, 0, 0}}, Grid{{70, 9, 5}, {}, {1, 2, 3}},
               Grid{{70, 9, 5}, {16, 4, 2}, {1, 2, 3}}, Grid{{3, 130, 3}, {1, 2, 1}, {0, 0, 0}});
  const bool uses_groups = GENERATE(false, true);
  const Kernel kernel = cl.kernel(R"(kernel void run(global uint* out) {
      uint ids = 0;
      for (int i = 0; i < 3; ++i) {
        ids = ids * 1024 + (GROUPS ? get_group_id(i) * get_enqueued_local_size(i) + get_local_id(i) + get_global_offset(i) : get_global_id(i));
      }
      out[get_global_linear_id()] += ids + 1;
    })",
                                  "run", uses_groups ? "-cl-std=CL3.0 -DGROUPS=1" : "-cl-std=CL3.0 -DGROUPS=0");
  std::vector<uint32_t> expected(grid.global[0] * grid.global[1] * grid.global[2]);
  for (size_t i = 0; i < expected.size(); ++i) {
    size_t rest = i;
    for (int axis = 0; axis < 3; rest /= grid.global[axis++])
      expected[i] = expected[i] * 1024 + rest % grid.global[axis] + grid.offset[axis];
    ++expected[i];
  }
  const Mem out = cl.buffer(4 * expected.size());
  cl.run(kernel, grid, out);
  CHECK(cl.read<uint32_t>(out) == expected);
}

TEST_CASE("a kernel's rounding and denormals do not follow the host's mode") {
  const Session cl(api_devices().front());
  const Kernel kernel = cl.kernel("kernel void run(global float* p) { p[0] += p[1]; p[2] *= p[3]; }");
  const Mem values = cl.buffer(std::vector<float>{1, 0x1p-30f, 0x1p-126f, 0.5f});
  const FloatState before = float_state(), odd = float_state_for(Rounding::up, true);
  set_float_state(odd);
  cl.run(kernel, {{1}}, values);
  const FloatState after = float_state();
  set_float_state(before);
  CHECK((after & ~float_flags) == odd);
  CHECK(cl.read<float>(values) == std::vector<float>{1, 0x1p-30f, 0x1p-127f, 0.5f});
}

TEST_CASE("group sums need no -cl-std, and every work-item gets them") {
  ON_EACH_DEVICE();
  const char* source = R"(kernel void run(global T* in, global T* out, uint rounds) {
      T sum = 0;
      for (; rounds > 0; --rounds) sum = work_group_reduce_add(in[get_global_id(0)]);
      out[get_global_id(0)] = sum;
    })";
  const auto test = [&]<class T>(const char* options, T) {
    const std::vector<uint8_t> small = noise<uint8_t>(64 * 32);
    const std::vector<T> in(small.begin(), small.end());
    std::vector<T> expected(in.size());
    for (size_t i = 0; i < in.size(); ++i) expected[i] = std::accumulate(&in[i / 64 * 64], &in[i / 64 * 64] + 64, T{});
    const Mem input = cl.buffer(in);
    const Mem out = cl.buffer(4 * in.size());
    cl.run(cl.kernel(source, "run", options), {{in.size()}, {64}}, input, out, 3);
    CHECK(cl.read<T>(out) == expected);
  };
  test("-DT=uint", uint32_t{});
  test("-DT=float", float{});
}

TEST_CASE("OpenCL C 1.2 has the later functions that Beignet gave it, unless the program has its own") {
  ON_EACH_DEVICE();
  const std::string body = "kernel void run(global int* p, int n) { *p = ctz(8 * n) + get_local_linear_id(); }";
  CHECK(result_of(cl, cl.build(body)) == 4);
  CHECK(result_of(cl, cl.build("int ctz(int x) { return -x; }" + body)) == -16);
}

TEST_CASE("the signed image functions keep an unsigned image's values, as GPUs do") {
  ON_EACH_DEVICE();
  const Kernel copy = cl.kernel(
      "kernel void run(read_only image2d_t a, write_only image2d_t b) { write_imagei(b, (int2)0, read_imagei(a, "
      "(int2)0)); }");
  const std::vector<uint8_t> pixel = {1, 200, 255, 127};
  for (const cl_image_format format : {cl_image_format{CL_RGBA, CL_UNSIGNED_INT8}, {CL_R, CL_UNSIGNED_INT32}}) {
    const Mem target = cl.image(format, 1, 1);
    cl.run(copy, {{1}}, cl.image(format, 1, 1, pixel.data()), target);
    CHECK(cl.read<uint8_t>(target) == pixel);
  }
}

TEST_CASE("bytes swap under divergent branches and in scalar arguments") {
  ON_EACH_DEVICE();
  const Kernel kernel = cl.kernel(
      R"(kernel void run(global uint* words, global ushort* halves, int word, short half_word, global int2* scalars) {
      size_t i = get_global_id(0);
      if (i % 2 == 0) words[i] = __builtin_bswap32(words[i]);
      halves[i] = __builtin_bswap16(halves[i]);
      if (i % 2 == 1) halves[i] = __builtin_bswap16(halves[i] + 1);
      scalars[i] = (int2)(__builtin_bswap32(word), __builtin_bswap16(half_word));
    })");
  std::vector<uint32_t> words = noise<uint32_t>(32);
  std::vector<uint16_t> halves = noise<uint16_t>(32, 2);
  const Mem word_buffer = cl.buffer(words);
  const Mem half_buffer = cl.buffer(halves);
  const Mem scalars = cl.buffer(32 * 8);
  cl.run(kernel, {{32}, {16}}, word_buffer, half_buffer, 0x01020384, static_cast<short>(0x8105), scalars);
  for (size_t i = 0; i < 32; ++i) {
    if (i % 2 == 0) words[i] = __builtin_bswap32(words[i]);
    halves[i] = __builtin_bswap16(halves[i]);
    if (i % 2 == 1) halves[i] = __builtin_bswap16(halves[i] + 1);
  }
  CHECK(cl.read<uint32_t>(word_buffer) == words);
  CHECK(cl.read<uint16_t>(half_buffer) == halves);
  CHECK(cl.read<uint64_t>(scalars) == std::vector<uint64_t>(32, 0x0581'84030201));
}

}  // namespace
TEST_CASE("what is not a bundle is refused when it is handed over") {
  CHECK(cruller_add_bundle(nullptr, 0) == CL_INVALID_VALUE);
  CHECK(cruller_add_bundle("kernel void k() {}", 18) == CL_INVALID_BINARY);
  CHECK(cruller_add_bundle("CRULLBUN\77\0\0\0\0\0\0\0", 16) == CL_INVALID_BINARY);
}

}  // namespace cruller::test
