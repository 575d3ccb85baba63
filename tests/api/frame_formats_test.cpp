// The formats of cameras and displays.
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstring>

#include "api/devices.h"
#include "common/files.h"

namespace cruller::test {
namespace {

constexpr const char* to_bytes_source = R"(kernel void run(read_only image2d_t from, global uchar4* to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    to[at.y * get_global_size(0) + at.x] = convert_uchar4_sat_rte(255 * read_imagef(from, at));
  })";

/// A 2D image in a file of these bytes.
Mem imported_image(const Session& cl, const std::vector<uint8_t>& bytes, cl_mem_flags flags, cl_image_format format,
                   const cl_image_desc& description) {
  const Descriptor file(memfd_create("frame", 0));
  REQUIRE(write_all(file.get(), {reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  const cl_mem_properties properties[] = {CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR,
                                          static_cast<cl_mem_properties>(file.get()), 0};
  return make(clCreateImageWithProperties, cl.context, properties, flags, &format, &description, nullptr);
}

TEST_CASE("packed YUV reads as V, Y, U and 1, at the camera's pitch") {
  ON_EACH_DEVICE();
  const auto [order, layout] = GENERATE(table<cl_channel_order, std::string>(
      {{CL_YUYV_INTEL, "YUYV"}, {CL_UYVY_INTEL, "UYVY"}, {CL_YVYU_INTEL, "YVYU"}, {CL_VYUY_INTEL, "VYUY"}}));
  constexpr size_t width = 70, height = 3, pitch = 148;
  const std::vector<uint8_t> bytes = noise<uint8_t>(pitch * height);
  const Mem frame = imported_image(cl, bytes, CL_MEM_READ_ONLY, {order, CL_UNORM_INT8},
                                   {CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, pitch, 0, 0, 0, {}});
  const Mem out = cl.buffer(width * height * 4);
  cl.run(cl.kernel(to_bytes_source), {{width, height}}, frame, out);
  std::vector<uint8_t> expected;
  for (size_t i = 0; i < width * height; ++i) {
    const uint8_t* pair = &bytes[i / width * pitch + i % width / 2 * 4];
    expected.insert(expected.end(),
                    {pair[layout.find('V')], pair[layout.find('Y') + i % 2 * 2], pair[layout.find('U')], 255});
  }
  CHECK(cl.read<uint8_t>(out) == expected);
}

TEST_CASE("packed YUV comes in pairs of pixels, and no kernel writes it") {
  ON_EACH_DEVICE();
  const cl_image_format format{CL_UYVY_INTEL, CL_UNORM_INT8};
  CHECK(code_of(clCreateImage2D, cl.context, 0, &format, 5, 2, 0, nullptr) == CL_INVALID_IMAGE_SIZE);
  const Mem image = cl.image(format, 4, 1);
  const float colour[] = {0.2F, 0.4F, 0.6F, 1};
  const size_t odd[] = {1, 0, 0}, even[] = {2, 0, 0}, region[] = {2, 1, 1};
  CHECK(clEnqueueFillImage(cl.queue, image, colour, odd, region, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  check(clEnqueueFillImage(cl.queue, image, colour, even, region, 0, nullptr, nullptr));
  CHECK(cl.read<uint8_t>(image) == std::vector<uint8_t>{0, 0, 0, 0, 153, 102, 51, 102});
  const Kernel write = cl.kernel("kernel void run(write_only image2d_t to) { write_imagef(to, (int2)0, 0); }");
  Session::set_args(write, image);
  CHECK(cl.enqueue(write, {{1}}) == CL_IMAGE_FORMAT_NOT_SUPPORTED);
}

TEST_CASE("the chroma of imported NV12 starts at its slice pitch") {
  ON_EACH_DEVICE();
  constexpr size_t pitch = 64, chroma_at = pitch * 16;
  const std::vector<uint8_t> bytes = noise<uint8_t>(chroma_at + pitch * 5);
  const Mem frame =
      imported_image(cl, bytes, CL_MEM_NO_ACCESS_INTEL | CL_MEM_ACCESS_FLAGS_UNRESTRICTED_INTEL,
                     {CL_NV12_INTEL, CL_UNORM_INT8}, {CL_MEM_OBJECT_IMAGE2D, 40, 10, 0, 0, pitch, chroma_at, 0, 0, {}});
  const cl_image_format format{CL_RG, CL_UNORM_INT8};
  const cl_image_desc second_plane{CL_MEM_OBJECT_IMAGE2D, 0, 0, 1, 0, 0, 0, 0, 0, {frame}};
  const Mem out = cl.buffer(20 * 5 * 4);
  cl.run(cl.kernel(to_bytes_source), {{20, 5}},
         make(clCreateImage, cl.context, CL_MEM_READ_ONLY, &format, &second_plane, nullptr), out);
  std::vector<uint8_t> expected;
  for (size_t i = 0; i < 100; ++i) {
    const uint8_t* pixel = &bytes[chroma_at + i / 20 * pitch + i % 20 * 2];
    expected.insert(expected.end(), {pixel[0], pixel[1], 0, 255});
  }
  CHECK(cl.read<uint8_t>(out) == expected);
}

TEST_CASE("displays' packed formats are written, filled and read") {
  ON_EACH_DEVICE();
  const auto [type, green_bits, other_bits] = GENERATE(table<cl_channel_type, int, int>(
      {{CL_UNORM_SHORT_565, 6, 5}, {CL_UNORM_SHORT_555, 5, 5}, {CL_UNORM_INT_101010, 10, 10}}));
  constexpr size_t width = 37;
  std::vector<float> colours;
  for (const uint8_t value : noise<uint8_t>(width * 4)) colours.push_back(value / 255.0F);
  const Mem image = cl.image({CL_RGB, type}, width, 1);
  cl.run(cl.kernel(R"(kernel void run(global float4* from, write_only image2d_t to) {
    write_imagef(to, (int2)(get_global_id(0), 0), from[get_global_id(0)]); })"),
         {{width - 1}}, cl.buffer(colours), image);
  const size_t last[] = {width - 1, 0, 0}, one[] = {1, 1, 1};
  check(clEnqueueFillImage(cl.queue, image, &colours[(width - 1) * 4], last, one, 0, nullptr, nullptr));
  const Mem out = cl.buffer(width * 4);
  cl.run(cl.kernel(to_bytes_source), {{width, 1}}, image, out);

  const std::vector<uint8_t> stored = cl.read<uint8_t>(image), read = cl.read<uint8_t>(out);
  for (size_t x = 0; x < width; ++x) {
    uint32_t word = 0;
    std::memcpy(&word, &stored[x * stored.size() / width], stored.size() / width);
    for (int channel = 2; channel >= 0; --channel) {
      const int bits = channel == 1 ? green_bits : other_bits, top = (1 << bits) - 1;
      const long level = std::lrint(colours[x * 4 + channel] * top);
      REQUIRE((word & top) == level);
      REQUIRE(read[x * 4 + channel] == Approx(level * 255.0 / top).margin(0.501));
      word >>= bits;
    }
    REQUIRE(read[x * 4 + 3] == 255);
  }
}

}  // namespace
}  // namespace cruller::test
