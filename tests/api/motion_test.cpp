#include <cmath>

#include "api/devices.h"
#include "api/motion_reference.h"
#include "api/photograph.h"

namespace cruller::test {
namespace {

constexpr const char* motion_name = "block_motion_estimate_intel";
constexpr cl_image_format luma_format{CL_R, CL_UNORM_INT8};

Owned<cl_accelerator_intel> make_accelerator(const Session& cl, cl_motion_estimation_desc_intel modes) {
  cl_int code = 0;
  cl_accelerator_intel accelerator =
      clCreateAcceleratorINTEL(cl.context, CL_ACCELERATOR_TYPE_MOTION_ESTIMATION_INTEL, sizeof modes, &modes, &code);
  check(code);
  return {accelerator, clReleaseAcceleratorINTEL};
}

Kernel motion_kernel(const Session& cl) {
  const auto names = ask<std::string>(clGetDeviceInfo, cl.device, CL_DEVICE_BUILT_IN_KERNELS);
  return make(clCreateKernel, make(clCreateProgramWithBuiltInKernels, cl.context, 1, &cl.device, names.c_str()),
              motion_name);
}

MotionField estimate(const Session& cl, const MotionSearch& search) {
  const auto image = [&](const Plane& plane) {
    return cl.image(luma_format, plane.width, plane.height, plane.pixels.data());
  };
  const auto sizes = [](std::array<int, 2> pair) { return std::vector<size_t>(pair.begin(), pair.end()); };
  const size_t blocks = (search.extent[0] + 15) / 16 * ((search.extent[1] + 15) / 16) << 2 * search.modes.mb_block_type;
  const Mem vectors = cl.buffer(4 * blocks);
  const Mem residuals = cl.buffer(2 * blocks);
  cl.run(motion_kernel(cl), {sizes(search.extent), {}, sizes(search.corner)}, make_accelerator(cl, search.modes),
         image(search.source), image(search.reference),
         search.predictors.empty() ? Mem() : cl.buffer(search.predictors), vectors, residuals);
  return {cl.read<Vector>(vectors), cl.read<uint16_t>(residuals)};
}

/// Waves in several directions, seen from (x, y).
Plane waves(int width, int height, double x0, double y0) {
  Plane plane{width, height, std::vector<uint8_t>(size_t{1} * width * height)};
  for (size_t i = 0; i < plane.pixels.size(); ++i) {
    const double x = x0 + static_cast<int>(i % width), y = y0 + static_cast<int>(i / width);
    plane.pixels[i] = std::lround(128 + 40 * std::sin(0.53 * x + 0.002 * y * y) +
                                  40 * std::sin(0.47 * y - 0.003 * x * x) + 40 * std::sin(0.11 * x + 0.17 * y));
  }
  return plane;
}

TEST_CASE("a square on black gives the vectors that Beignet's hardware gave") {
  ON_EACH_DEVICE();
  Plane plane{71, 41, std::vector<uint8_t>(71 * 41)};
  for (int y = 16; y < 32; ++y) std::fill_n(&plane.pixels[y * 71 + 32], 16, 100);
  std::vector<Vector> expected(15, {-64, -48});
  expected[7] = {0, 0};
  expected[8] = expected[13] = {0, -48};
  CHECK(estimate(cl, {plane, plane, {0, 0, 0, CL_ME_SEARCH_PATH_RADIUS_16_12_INTEL}, {0, 0}, {71, 41}}).vectors ==
        expected);
}

TEST_CASE("every combination of modes equals the reference, with offsets, predictors and odd sizes") {
  const cl_motion_estimation_desc_intel modes{GENERATE(0U, 1U, 2U), GENERATE(0U, 1U, 2U), GENERATE(0U, 1U),
                                              GENERATE(0U, 1U, 5U)};
  CAPTURE(modes.mb_block_type, modes.subpixel_mode, modes.sad_adjust_mode, modes.search_path_type);
  const Plane source = waves(99, 23, 0, 0);
  Plane reference = waves(101, 25, -1.3, 0.6);
  const std::vector<uint8_t> grain = noise<uint8_t>(reference.pixels.size());
  for (size_t i = 0; i < grain.size(); ++i)
    reference.pixels[i] = i % 101 > 90 ? 77 : reference.pixels[i] + grain[i] % 4;
  MotionSearch search{source, reference, modes, {18, 3}, {81, 19}, {}};
  if (modes.search_path_type == CL_ME_SEARCH_PATH_RADIUS_16_12_INTEL)
    search.extent = {17, 5};  // It is slow to simulate.
  if ((modes.mb_block_type + modes.subpixel_mode) % 2) {
    search.predictors = {{5, -3},  {-9, 2}, {0, 0}, {400, 400}, {-4000, 1}, {3, 3},
                         {-1, -1}, {8, 8},  {1, 2}, {7, -7},    {0, 90},    {2, 0}};
  }
  const MotionField expected = search.expected();
  for (cl_device_id device : api_devices()) {
    INFO(name_of(device));
    const MotionField found = estimate(Session(device), search);
    CHECK(found.vectors == expected.vectors);
    CHECK(found.residuals == expected.residuals);
  }
}

TEST_CASE("the widest search is exact on noise, on steps and on a flat field") {
  const Session cl(api_devices().front());
  const unsigned mask = GENERATE(0xff, 0x80, 0x01, 0);
  Plane source{48, 32, noise<uint8_t>(48 * 32, 1)};
  Plane reference{48, 32, noise<uint8_t>(48 * 32, 2)};
  for (uint8_t& pixel : source.pixels) pixel &= mask;
  for (uint8_t& pixel : reference.pixels) pixel = ~(pixel & mask);
  const MotionSearch search{source, reference, {0, 0, 0, CL_ME_SEARCH_PATH_RADIUS_16_12_INTEL}, {0, 0}, {48, 32}};
  const MotionField expected = search.expected();
  const MotionField found = estimate(cl, search);
  CHECK(found.vectors == expected.vectors);
  CHECK(found.residuals == expected.residuals);
}

TEST_CASE("blocks report the shift of a picture, whole or fractional") {
  const Session cl(api_devices().front());
  const Vector shift = GENERATE(Vector{0, 0}, Vector{-64, 44}, Vector{60, -48}, Vector{10, -6}, Vector{-13, 7});
  const Plane source = waves(112, 96, shift[0] / 4.0, shift[1] / 4.0);
  const Plane reference = waves(112, 96, 0, 0);
  const MotionSearch search{source,
                            reference,
                            {0, CL_ME_SUBPIXEL_MODE_QPEL_INTEL, 0, CL_ME_SEARCH_PATH_RADIUS_16_12_INTEL},
                            {16, 16},
                            {80, 64}};
  CHECK(estimate(cl, search).vectors == std::vector<Vector>(20, shift));
}

TEST_CASE("textured blocks report the shift of a photograph, whole or fractional") {
  constexpr int corner = 64;
  constexpr int width = 96;
  constexpr int height = 112;
  const Photograph photograph;
  const Plane reference = photograph.frame(corner, corner, width, height);
  const auto shift = GENERATE(Vector{-32, 20}, Vector{44, -48}, Vector{10, -6}, Vector{-13, 7}, Vector{1, 35});
  const Plane source = photograph.frame(corner + shift[0], corner + shift[1], width, height);
  const bool is_whole = shift[0] % 4 == 0 && shift[1] % 4 == 0;
  const MotionSearch search{source,
                            reference,
                            {0, CL_ME_SUBPIXEL_MODE_QPEL_INTEL, 0, CL_ME_SEARCH_PATH_RADIUS_16_12_INTEL},
                            {16, 16},
                            {width - 32, height - 32}};
  ON_EACH_DEVICE();
  const std::vector<Vector> vectors = estimate(cl, search).vectors;
  int textured = 0;
  int exact = 0;
  for (int i = 0; i < std::ssize(vectors); ++i) {
    const int columns = search.extent[0] / 16;
    if (!is_textured(source, 16 + i % columns * 16, 16 + i / columns * 16)) continue;
    CAPTURE(shift, i, vectors[i]);
    ++textured;
    exact += vectors[i] == shift;
    // Refinement starts from the best whole pixel, which along an edge need not be the nearest.
    CHECK(std::max(std::abs(vectors[i][0] - shift[0]), std::abs(vectors[i][1] - shift[1])) <= (is_whole ? 0 : 3));
  }
  CHECK(textured >= 12);
  CHECK(4 * exact >= 3 * textured);
}

TEST_CASE("accelerators and their kernel give the extensions' errors") {
  const Session cl(api_devices().front());
  const auto code_for = [&](cl_accelerator_type_intel type, size_t size, cl_motion_estimation_desc_intel modes) {
    cl_int code = 0;
    CHECK(clCreateAcceleratorINTEL(cl.context, type, size, &modes, &code) == nullptr);
    return code;
  };
  CHECK(code_for(1, 16, {}) == CL_INVALID_ACCELERATOR_TYPE_INTEL);
  CHECK(code_for(0, 12, {}) == CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL);
  CHECK(code_for(0, 16, {0, 0, 0, 2}) == CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL);
  CHECK(clRetainAcceleratorINTEL(nullptr) == CL_INVALID_ACCELERATOR_INTEL);
  CHECK(code_of(clCreateProgramWithBuiltInKernels, cl.context, 1, &cl.device, "no_such_kernel") == CL_INVALID_VALUE);

  const auto accelerator = make_accelerator(cl, {1, 2, 1, 5});
  CHECK(ask<cl_motion_estimation_desc_intel>(clGetAcceleratorInfoINTEL, accelerator, CL_ACCELERATOR_DESCRIPTOR_INTEL)
            .subpixel_mode == 2);
  const Kernel kernel = motion_kernel(cl);
  const Mem image = cl.image(luma_format, 32, 32);
  const Mem vectors = cl.buffer(32);
  CHECK(Session::set_arg(kernel, 0, image) == CL_INVALID_ACCELERATOR_INTEL);
  CHECK(Session::set_arg(kernel, 0, 0) == CL_INVALID_ARG_SIZE);
  Session::set_args(kernel, accelerator, image, image, Mem(), vectors, Mem());
  CHECK(cl.enqueue(kernel, {{32, 16}}) == CL_SUCCESS);
  CHECK(cl.enqueue(kernel, {{32}}) == CL_INVALID_WORK_DIMENSION);
  CHECK(cl.enqueue(kernel, {{32, 16}, {16, 16}}) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(cl.enqueue(kernel, {{32, 16}, {}, {1, 0}}) == CL_INVALID_IMAGE_SIZE);
  CHECK(cl.enqueue(kernel, {{32, 32}}) == CL_INVALID_BUFFER_SIZE);
  const Mem colour = cl.image({CL_RGBA, CL_UNORM_INT8}, 32, 32);
  check(Session::set_arg(kernel, 2, colour));
  CHECK(cl.enqueue(kernel, {{32, 16}}) == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
}

}  // namespace
}  // namespace cruller::test
