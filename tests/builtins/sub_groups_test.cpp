#include <numeric>

#include "builtins/bench.h"

namespace cruller::test {
namespace {

std::vector<int> sub_group_sizes(const Session& session) {
  std::vector<int> sizes;
  for (const size_t size :
       ask<std::array<size_t, 8>>(clGetDeviceInfo, session.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL)) {
    if (size) sizes.push_back(static_cast<int>(size));
  }
  return sizes;
}

Kernel kernel_of_width(const Session& session, int width, const char* rest) {
  return session.kernel(concat("__attribute__((intel_reqd_sub_group_size(", width, "))) kernel void run", rest));
}

}  // namespace

TEST_CASE("sub-groups follow the linear local id, whatever the group's shape", "[by-processor]") {
  on_devices_with("cl_intel_subgroups", [](const Session& session) {
    for (const int width : sub_group_sizes(session)) {
      const Kernel kernel = kernel_of_width(session, width, R"((global int8* out) {
        local int passed[128];
        const int place = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
        const int value = place * place % 17 - 5 + get_group_id(1), lane = get_sub_group_local_id(), size = get_sub_group_size();
        const int scanned = sub_group_scan_exclusive_add(value);
        barrier(CLK_LOCAL_MEM_FENCE);
        passed[place] = value;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        int total = 0;
        if (get_sub_group_id() % 2) total = sub_group_reduce_add((long)value);
        const int at = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
        out[at] = (int8)(lane, get_sub_group_id(), size, scanned, total, sub_group_reduce_max((float)value),
                         intel_sub_group_shuffle((short2)value, size - 1 - lane).y, passed[place - lane + (lane + 1) % size]);
      })");
      for (const std::vector<size_t>& group :
           {std::vector<size_t>{64, 1, 1}, {37, 1, 1}, {1, 16, 1}, {5, 3, 4}, {32, 2, 2}}) {
        const int items = static_cast<int>(group[0] * group[1] * group[2]);
        const Mem out = session.buffer(items * 2 * sizeof(cl_int8));
        session.run(kernel, {{group[0], group[1] * 2, group[2]}, group}, out);
        const auto got = session.read<std::array<int, 8>>(out);
        for (size_t at = 0; at < got.size(); ++at) {
          const size_t row = at / group[0] % (group[1] * 2);
          const int place =
              static_cast<int>((at / (group[0] * group[1] * 2) * group[1] + row % group[1]) * group[0] + at % group[0]);
          const int lane = place % width;
          std::vector<int> values;
          for (int i = place - lane; i < std::min(items, place - lane + width); ++i)
            values.push_back(i * i % 17 - 5 + static_cast<int>(row / group[1]));
          const int size = static_cast<int>(values.size());
          CAPTURE(width, group, at);
          REQUIRE(got[at] == std::array{lane, place / width, size, std::reduce(values.begin(), values.begin() + lane),
                                        place / width % 2 * std::reduce(values.begin(), values.end()),
                                        std::ranges::max(values), values[size - 1 - lane], values[(lane + 1) % size]});
        }
      }
    }
  });
}

TEST_CASE("collectives of narrow integers keep their type, and broadcasts take vectors") {
  on_devices_with("cl_khr_subgroup_extended_types", [](const Session& session) {
    const int width = sub_group_sizes(session).back();
    const Mem out = session.buffer(width * sizeof(cl_int4));
    session.run(kernel_of_width(session, width, R"((global int4* out) {
      const int lane = get_sub_group_local_id();
      out[lane] = (int4)(sub_group_scan_exclusive_max((short)(lane - 3)), sub_group_scan_inclusive_add((uchar)100),
                         sub_group_reduce_min((char)(lane + 126)), sub_group_broadcast((long3)(0, 0, 5 * lane), 2).z);
    })"),
                {{static_cast<size_t>(width)}, {static_cast<size_t>(width)}}, out);
    const auto got = session.read<std::array<int, 4>>(out);
    for (int lane = 0; lane < width; ++lane)
      CHECK(got[lane] == std::array{lane == 0 ? -32768 : lane - 4, 100 * (lane + 1) % 256, -128, 10});
  });
}

TEST_CASE("a sub-group shuffles across two values, and moves blocks of buffers and images") {
  on_devices_with("cl_intel_media_block_io", [](const Session& session) {
    for (const int width : sub_group_sizes(session)) {
      const Kernel kernel = kernel_of_width(
          session, width, R"((global uint* out, global uint* in, read_only image2d_t from, write_only image2d_t to) {
        const uint2 pair = intel_sub_group_block_read2(in);
        const uchar2 bytes = intel_sub_group_media_block_read_uc2((int2)(-4, 1), 8, 8, from);
        intel_sub_group_block_write8(out, (uint8)(intel_sub_group_shuffle_down(pair.x, pair.y, 3), intel_sub_group_shuffle_up(pair.x, pair.y, 2),
            intel_sub_group_shuffle_xor(pair.x, 5), convert_uint2(bytes), convert_uint2(intel_sub_group_block_read_us2(from, (int2)(4, 2))), 0));
        intel_sub_group_media_block_write_ui((int2)(4, 14), 2, 4, pair.x * 0x01010101, to);
      })");
      std::vector<uint32_t> in(64);
      std::iota(in.begin(), in.end(), 0);
      std::vector<uint8_t> pixels(80 * 16);
      std::ranges::generate(pixels, std::minstd_rand(1));
      const cl_image_format format{CL_R, CL_UNORM_INT8};
      const Mem out = session.buffer(width * sizeof(cl_uint8));
      const Mem to = session.image(format, 80, 16, pixels.data());
      session.run(kernel, {{static_cast<size_t>(width)}, {static_cast<size_t>(width)}}, out, session.buffer(in),
                  session.image(format, 80, 16, pixels.data()), to);

      const auto got = session.read<int>(out);
      for (int lane = 0; lane < width; ++lane) {
        const auto byte = [&](int n) -> int { return pixels[(1 + n / 8) * 80 + std::max(n % 8 - 4, 0)]; };
        const auto word = [&](int row) {
          return pixels[row * 80 + 4 + 2 * lane] + 256 * pixels[row * 80 + 5 + 2 * lane];
        };
        const int wanted[] = {lane + 3, width + lane - 2, lane ^ 5, byte(lane), byte(width + lane), word(2), word(3)};
        for (int i = 0; i < 7; ++i) REQUIRE(got[i * width + lane] == wanted[i]);
      }
      for (int i = 0; i < 16; ++i) pixels[(14 + i / 8) * 80 + 4 + i % 8] = i / 4;  // The last two rows fall outside.
      CHECK((session.read<uint8_t>(to) == pixels));
    }
  });
}

}  // namespace cruller::test
