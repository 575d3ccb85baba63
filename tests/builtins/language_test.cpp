#include <fcntl.h>
#include <unistd.h>

#include <numeric>

#include "builtins/bench.h"
#include "support/folders.h"

namespace cruller::test {
namespace {

std::string printed_by(const std::function<void()>& action) {
  const TempDir dir;
  std::fflush(stdout);
  const int saved = dup(STDOUT_FILENO);
  const int file = open(dir.write("out", "").c_str(), O_WRONLY);
  dup2(file, STDOUT_FILENO);
  action();
  std::fflush(stdout);
  dup2(saved, STDOUT_FILENO);
  close(saved);
  close(file);
  return read_file(dir.path() / "out");
}

}  // namespace

TEST_CASE("printf prints scalars, vectors and strings chosen at run time") {
  on_devices_with("", [](const Session& session) {
    const Kernel kernel = session.kernel(R"(
      int say(constant char* format, int n) { return printf(format, n, "!"); }
      kernel void run(global int* out, int n) {
        if (get_global_id(0) != 21) return;
        printf("%5d|%-3c|%#lx|%.2f|100%%|%s\n", -n, 'z', 1ul << 40, n / 8.0f, n > 2 ? "big" : "small");
        printf("%v3hhd %v2hx %.1v4hlf\n", (char3)(1, -2, n), (ushort2)(0xbeef, n), (float4)(1, 2, 3, n));
        *out = say(n % 2 ? "odd %d%s\n" : "even %d%s\n", n);
      })");
    const Mem out = session.buffer(std::vector{5});
    CHECK(printed_by([&] { session.run(kernel, {{40}}, out, 3); }) ==
          "   -3|z  |0x10000000000|0.38|100%|big\n1,-2,3 beef,3 1.0,2.0,3.0,3.0\nodd 3!\n");
    CHECK(session.read<int>(out)[0] == 0);
  });
}

TEST_CASE("printf prints strings from anywhere in a constant") {
  on_devices_with("", [](const Session& session) {
    const Kernel kernel = session.kernel(R"(
      constant char days[3][8] = {"Monday", "Tuesday", "Friday"};
      constant struct { int number; char name[4]; } months[] = {{1, "Jan"}, {2, "Feb"}};
      kernel void run(int n) { printf("%s %s %s %s\n", days[1], days[n], months[n - 1].name, "literal" + n); })");
    CHECK(printed_by([&] { session.run(kernel, {{1}}, 2); }) == "Tuesday Friday Feb teral\n");
  });
}

TEST_CASE("C11 atomics lose no update") {
  on_devices_with("__opencl_c_atomic_scope_device", [](const Session& session) {
    const Kernel kernel = session.kernel(R"(kernel void run(global atomic_int* totals, global atomic_float* sum) {
      local atomic_int here;
      if (get_local_id(0) == 0) atomic_init(&here, 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_fetch_add_explicit(&here, 1, memory_order_relaxed, memory_scope_work_group);
      atomic_fetch_max_explicit(totals, (int)get_global_id(0), memory_order_relaxed);
      float seen = atomic_load_explicit(sum, memory_order_relaxed);
      while (!atomic_compare_exchange_weak_explicit(sum, &seen, seen + 0.5f, memory_order_relaxed, memory_order_relaxed)) {}
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_fetch_sub_explicit(totals + 1, atomic_exchange_explicit(&here, 0, memory_order_relaxed), memory_order_relaxed);
    })",
                                         "run", "-cl-std=CL3.0");
    const Mem totals = session.buffer(std::vector{0, 0});
    const Mem sum = session.buffer(std::vector{0.0F});
    session.run(kernel, {{2000}, {50}}, totals, sum);
    CHECK(session.read<int>(totals) == std::vector{1999, -2000});
    CHECK(session.read<float>(sum)[0] == 1000);
  });
}

TEST_CASE("loops of compare-and-swap vectorise, and keep what they last saw") {
  on_devices_with("", [](const Session& session) {
    const Program program = session.build(R"(kernel void run(global int* seen, volatile global int* total) {
      int old, found;
      do { old = *total; found = atomic_cmpxchg(total, old, old + 1); } while (found != old);
      seen[get_global_id(0)] = found;
      barrier(CLK_GLOBAL_MEM_FENCE);
      for (old = total[1]; (found = atomic_cmpxchg(total + 1, old, old + 2)) != old;) old = found;
      seen[get_global_id(0)] = found / 2;
    })");
    CHECK(session.log(program).find("at a time") == std::string::npos);
    const Mem seen = session.buffer(200 * sizeof(int));
    const Mem total = session.buffer(std::vector{0, 0});
    session.run(make(clCreateKernel, program.get(), "run"), {{200}, {50}}, seen, total);
    CHECK(session.read<int>(total) == std::vector{200, 400});
    std::vector<int> tickets(200);
    std::iota(tickets.begin(), tickets.end(), 0);
    CHECK(std::ranges::is_permutation(session.read<int>(seen), tickets));
  });
}

TEST_CASE("a generic pointer knows its address space") {
  on_devices_with("__opencl_c_generic_address_space", [](const Session& session) {
    const Kernel kernel = session.kernel(R"(
      int space(int* p) { return (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0); }
      kernel void run(global int* out, global int* in) {
        local int shared[30];
        const int i = get_global_id(0);
        int own = 300;
        shared[i] = 200;
        int* all[] = {in + i, shared + i, &own};
        *all[i % 3] += 10;
        out[i] = *all[i % 3] + space(all[i % 3]) + 1000 * space(shared);
      })",
                                         "run", "-cl-std=CL3.0");
    const Mem out = session.buffer(30 * sizeof(int));
    session.run(kernel, {{30}, {30}}, out, session.buffer(std::vector(30, 100)));
    const auto got = session.read<int>(out);
    for (int i = 0; i < 30; ++i) CHECK(got[i] == 2110 + i % 3 * 100 + (1 << i % 3));
  });
}

TEST_CASE("a pipe passes each packet once, and refuses when full or empty") {
  on_devices_with("__opencl_c_pipes", [](const Session& session) {
    const Program program = session.build(R"(
      kernel void fill(write_only pipe int to, global int* refused) {
        int value = get_global_id(0);
        const reserve_id_t place = work_group_reserve_write_pipe(to, get_local_size(0));
        if (!is_valid_reserve_id(place)) { atomic_inc(refused); return; }
        write_pipe(to, place, get_local_id(0), &value);
        work_group_commit_write_pipe(to, place);
      }
      kernel void drain(read_only pipe int from, global int* out) {
        int value;
        out[get_global_id(0)] = read_pipe(from, &value) == 0 ? value : -1;
      })",
                                          "-cl-std=CL3.0");
    const Mem pipe = make(clCreatePipe, session.context.get(), 0, 4, 70, nullptr);
    for (int round = 0; round < 4; ++round) {  // Enough to go round its end twice.
      const Mem refused = session.buffer(std::vector{0});
      session.run(make(clCreateKernel, program.get(), "fill"), {{60}, {20}}, pipe, refused);
      session.run(make(clCreateKernel, program.get(), "fill"), {{20}, {20}}, pipe, refused);
      CHECK(session.read<int>(refused)[0] == 20);
      const Mem out = session.buffer(61 * sizeof(int));
      session.run(make(clCreateKernel, program.get(), "drain"), {{61}}, pipe, out);
      std::vector<int> got = session.read<int>(out);
      std::ranges::sort(got);
      std::vector<int> wanted(61);
      std::iota(wanted.begin(), wanted.end(), -1);
      CHECK(got == wanted);
    }
  });
}

TEST_CASE("-cl-denorms-are-zero flushes on the CPU, in its own kernels alone") {
  on_devices_with("", [](const Session& session) {
    if (ask<cl_device_type>(clGetDeviceInfo, session.device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU) return;
    for (const bool flush : {true, false}) {
      const Kernel kernel = session.kernel("kernel void run(global float* out, global float* in) { *out = *in * 2; }",
                                           "run", flush ? "-cl-denorms-are-zero" : "");
      CHECK(map_on_device<float>(session, kernel, 1, std::vector{0x1p-140F})[0] == (flush ? 0 : 0x1p-139F));
    }
  });
}

TEST_CASE("the second result of a maths function reaches any address space") {
  on_devices_with("", [](const Session& session) {
    const Kernel kernel = session.kernel(R"(kernel void run(global float2* out, global float* in) {
      float2 whole;
      out[0] = fract((float2)(*in, -*in), &whole);
      out[1] = modf(whole + 0.5f, out + 2);
    })");
    CHECK(map_on_device<float>(session, kernel, 6, std::vector{2.25F}) ==
          std::vector{0.25F, 0.75F, 0.5F, -0.5F, 2.0F, -2.0F});
  });
}

TEST_CASE("normalize keeps the digits of small elements beside huge ones") {
  on_devices_with("", [](const Session& session) {
    const Kernel kernel = session.kernel(
        "kernel void run(global float2* out, global float* in) { *out = normalize((float2)(0x1p70f, *in)); }");
    CHECK(map_on_device<float>(session, kernel, 2, std::vector{0x1.23456p-45F})[1] ==
          Approx(0x1.23456p-115F).epsilon(4e-7).scale(0));
  });
}

TEST_CASE("a depth image is read as one float") {
  on_devices_with("cl_khr_depth_images", [](const Session& session) {
    const Kernel kernel = session.kernel(
        "kernel void run(global float* out, read_only image2d_depth_t in) { *out = read_imagef(in, (int2)(1, 0)); }",
        "run", "-cl-std=CL3.0");
    const Mem out = session.buffer(sizeof(float));
    const float pixels[] = {0.25, 0.5};
    session.run(kernel, {{1}}, out, session.image({CL_DEPTH, CL_FLOAT}, 2, 1, pixels));
    CHECK(session.read<float>(out)[0] == 0.5);
  });
}

TEST_CASE("a linear filter with no address mode blends in the border, as on other CPU drivers") {
  on_devices_with("", [](const Session& session) {
    if (ask<cl_device_type>(clGetDeviceInfo, session.device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU) return;
    const Kernel kernel = session.kernel(R"(const sampler_t linear = CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;
      kernel void run(global float* out, read_only image2d_t in) { *out = read_imagef(in, linear, (float2)0).x; })");
    const Mem out = session.buffer(sizeof(float));
    const float pixel = 8;
    session.run(kernel, {{1}}, out, session.image({CL_R, CL_FLOAT}, 1, 1, &pixel));
    CHECK(session.read<float>(out)[0] == 2);
  });
}

}  // namespace cruller::test
