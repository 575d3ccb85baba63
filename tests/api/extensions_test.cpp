#include "api/devices.h"
#include "support/folders.h"

namespace cruller::test {
namespace {

bool offers(const Session& cl, const std::string& extension) {
  return ask<std::string>(clGetDeviceInfo, cl.device, CL_DEVICE_EXTENSIONS).find(extension) != std::string::npos;
}

TEST_CASE("ballots, scans and clusters take only the lanes that reach them") {
  ON_EACH_DEVICE();
  if (!offers(cl, "cl_khr_subgroup_ballot")) return;
  constexpr size_t count = 41, width = 16, results = 5;
  const std::vector<uint32_t> in = noise<uint32_t>(count);
  const Mem out = cl.buffer(count * results * 4);
  cl.run(
      cl.kernel(R"(__attribute__((intel_reqd_sub_group_size(16))) kernel void run(global uint* in, global uint* out) {
    const uint x = in[get_global_id(0)];
    out += 5 * get_global_id(0);
    if (x % 3 == 0) return;
    out[0] = sub_group_ballot(x & 4).x;
    out[1] = sub_group_non_uniform_scan_exclusive_add(x);
    out[2] = sub_group_clustered_reduce_xor(x, 4);
    out[3] = sub_group_broadcast_first(x);
    out[4] = sub_group_elect();
  })",
                "run", "-cl-std=CL3.0"),
      {{count}, {count}}, cl.buffer(in), out);
  std::vector<uint32_t> expected(count * results);
  for (size_t i = 0; i < count; ++i) {
    uint32_t* row = &expected[i * results];
    for (size_t j = std::min(i - i % width + width, count); in[i] % 3 != 0 && j-- > i - i % width;) {
      if (in[j] % 3 == 0) continue;
      row[0] |= (in[j] >> 2 & 1) << j % width;
      row[1] += j < i ? in[j] : 0;
      row[2] ^= j / 4 == i / 4 ? in[j] : 0;
      row[3] = in[j];
      row[4] = j == i;
    }
  }
  CHECK(cl.read<uint32_t>(out) == expected);
}

TEST_CASE("bit fields and dot products") {
  ON_EACH_DEVICE();
  const Mem out = cl.buffer(10 * 8);
  cl.run(cl.kernel(R"(kernel void run(global long* out, uint word, ulong wide, uint none) {
    out[0] = bitfield_insert(word, 0xabcu, 4, 8);
    out[1] = bitfield_insert(word, 7u, none, none + 32);
    out[2] = bitfield_extract_signed(word, 24, 8);
    out[3] = bitfield_extract_unsigned(wide, 64, none);
    out[4] = bit_reverse(word);
    out[5] = bit_reverse(wide);
    out[6] = bit_reverse((uchar2)word).y;
    out[7] = dot(as_char4(word), (uchar4)(1, 2, 3, 255));
    out[8] = dot_4x8packed_uu_uint(word, word);
    out[9] = dot_acc_sat_4x8packed_ss_int(word, word, INT_MAX - 5);
  })",
                   "run", "-cl-std=CL3.0"),
         {{1}}, out, 0x80030201U, uint64_t{6}, 0U);
  CHECK(cl.read<int64_t>(out) == std::vector<int64_t>{0x80030bc1, 7, -128, 0, 0x8040c001, int64_t{3} << 61, 0x80,
                                                      1 + 4 + 9 - 128 * 255, 1 + 4 + 9 + 128 * 128, INT32_MAX});
}

TEST_CASE("float atomics lose no update") {
  ON_EACH_DEVICE();
  const Mem out = cl.buffer(std::vector<float>{0, 0, 0, 0});
  cl.run(cl.kernel(R"(kernel void run(global atomic_float* out) {
    local atomic_float sum;
    const float x = get_global_id(0);
    if (get_local_id(0) == 0) atomic_init(&sum, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(&sum, x, memory_order_relaxed, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_fetch_add(out, atomic_load(&sum));
    atomic_fetch_sub(out + 1, 1.0f);
    atomic_fetch_min(out + 2, -x);
    atomic_fetch_max(out + 3, x == 7 ? NAN : x);
  })",
                   "run", "-cl-std=CL3.0"),
         {{512}, {64}}, out);
  CHECK(cl.read<float>(out) == std::vector<float>{511 * 256, -512, -511, 511});
}

TEST_CASE("SPIR 1.2 keeps its kernels' arguments, and finds the built-in functions by their old names") {
  ON_EACH_DEVICE();
  const std::string bytes = read_file(std::filesystem::read_symlink("/proc/self/exe").replace_filename("spir_1_2.bc"));
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  const size_t size = bytes.size();
  const Program program = make(clCreateProgramWithBinary, cl.context, 1, &cl.device, &size, &data, nullptr);
  check(clBuildProgram(program, 0, nullptr, "-x spir -spir-std=1.2", nullptr, nullptr));
  const Mem values = cl.buffer(std::vector<float>{1, 2, 3, 4});
  const float pixel[] = {10, 20, 30, 40};
  cl.run(make(clCreateKernel, program, "add_pixel"), {{1}}, values, cl.image({CL_RGBA, CL_FLOAT}, 1, 1, pixel),
         make(clCreateSampler, cl.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST));
  CHECK(cl.read<float>(values) == std::vector<float>{11, 22, 33, 44});
}

}  // namespace
}  // namespace cruller::test
