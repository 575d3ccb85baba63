// Debian's two VA-API drivers for Intel's GPUs, unmodified, make and fill surfaces over the preloaded simulator.
#include <fcntl.h>
#include <va/va_drm.h>

#include <catch2/catch.hpp>

#include "support/opencl.h"
#include "support/process.h"

// It needs the types of both.
#include <CL/cl_va_api_media_sharing_intel.h>

namespace cruller::test {
namespace {

constexpr unsigned frame_width = 200;
constexpr unsigned frame_height = 70;

struct FrameFormat {
  unsigned fourcc;
  unsigned kind;
  std::vector<unsigned> pixel_sizes;  ///< Of each plane.
};

uint8_t frame_byte(unsigned plane, unsigned x, unsigned y) { return x * 7 + y * 31 + x / 16 * y + plane * 101; }

/// Through the driver's own mapping, which shows rows however the surface lies.
void each_frame_byte(VADisplay display, VASurfaceID surface, const FrameFormat& format,
                     const std::function<void(uint8_t&, uint8_t, unsigned)>& visit) {
  VAImage image{};
  REQUIRE(vaDeriveImage(display, surface, &image) == VA_STATUS_SUCCESS);
  void* bytes = nullptr;
  REQUIRE(vaMapBuffer(display, image.buf, &bytes) == VA_STATUS_SUCCESS);
  for (unsigned plane = 0; plane < format.pixel_sizes.size(); ++plane) {
    for (unsigned y = 0; y < frame_height >> plane; ++y) {
      for (unsigned x = 0; x < (frame_width >> plane) * format.pixel_sizes[plane]; ++x)
        visit(static_cast<uint8_t*>(bytes)[image.offsets[plane] + y * image.pitches[plane] + x],
              frame_byte(plane, x, y), y);
    }
  }
  REQUIRE(vaUnmapBuffer(display, image.buf) == VA_STATUS_SUCCESS);
  REQUIRE(vaDestroyImage(display, image.image_id) == VA_STATUS_SUCCESS);
}

}  // namespace

TEST_CASE("a media driver's surface goes through a kernel into a fresh one", "[.media-driver]") {
  const auto format = GENERATE(
      FrameFormat{VA_FOURCC_NV12, VA_RT_FORMAT_YUV420, {1, 2}}, FrameFormat{VA_FOURCC_BGRX, VA_RT_FORMAT_RGB32, {4}},
      FrameFormat{VA_FOURCC_RGBX, VA_RT_FORMAT_RGB32, {4}}, FrameFormat{VA_FOURCC_BGRA, VA_RT_FORMAT_RGB32, {4}});
  INFO(std::string(reinterpret_cast<const char*>(&format.fourcc), 4));
  static VADisplay display = [] {
    VADisplay opened = vaGetDisplayDRM(open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC));
    int version = 0;
    REQUIRE(vaInitialize(opened, &version, &version) == VA_STATUS_SUCCESS);
    return opened;
  }();
  VASurfaceAttrib fourcc{VASurfaceAttribPixelFormat,
                         VA_SURFACE_ATTRIB_SETTABLE,
                         {VAGenericValueTypeInteger, {static_cast<int>(format.fourcc)}}};
  std::array<VASurfaceID, 2> surfaces{};
  REQUIRE(vaCreateSurfaces(display, format.kind, frame_width, frame_height, surfaces.data(), 2, &fourcc, 1) ==
          VA_STATUS_SUCCESS);
  each_frame_byte(display, surfaces[0], format, [](uint8_t& byte, uint8_t value, unsigned) { byte = value; });

  Session cl;
  REQUIRE(ask<std::string>(clGetDeviceInfo, cl.device, CL_DEVICE_NAME).starts_with("Intel HD Graphics") ==
          (std::getenv("CRULLER_DEVICE") == std::string("gen")));
  const cl_context_properties properties[] = {CL_CONTEXT_VA_API_DISPLAY_INTEL,
                                              reinterpret_cast<cl_context_properties>(display), 0};
  cl.context = make(clCreateContext, properties, 1, &cl.device, nullptr, nullptr);
  cl.queue = make(clCreateCommandQueueWithProperties, cl.context, cl.device, nullptr);
  VASurfaceID formless = 0;  // The i965 driver gives such a surface no memory yet.
  REQUIRE(vaCreateSurfaces(display, VA_RT_FORMAT_YUV420, 64, 64, &formless, 1, nullptr, 0) == VA_STATUS_SUCCESS);
  CHECK_NOTHROW(make(clCreateFromVA_APIMediaSurfaceINTEL, cl.context, CL_MEM_WRITE_ONLY, &formless, 0));
  // It reads by position, so that a layout that is wrong in both surfaces does not cancel out.
  const Kernel kernel = cl.kernel(R"(kernel void run(read_only image2d_t from, write_only image2d_t to) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      const float4 colour = read_imagef(from, at);
      write_imagef(to, at, at.y & 4 ? 1 - colour : colour);
    })");
  for (unsigned plane = 0; plane < format.pixel_sizes.size(); ++plane) {
    const Mem from = make(clCreateFromVA_APIMediaSurfaceINTEL, cl.context, CL_MEM_READ_ONLY, surfaces.data(), plane);
    const Mem to = make(clCreateFromVA_APIMediaSurfaceINTEL, cl.context, CL_MEM_WRITE_ONLY, &surfaces[1], plane);
    const cl_mem both[] = {from, to};
    check(clEnqueueAcquireVA_APIMediaSurfacesINTEL(cl.queue, 2, both, 0, nullptr, nullptr));
    cl.run(kernel, {{frame_width >> plane, frame_height >> plane}}, from, to);
    const size_t row_size = size_t{frame_width >> plane} * format.pixel_sizes[plane];
    const auto seen = cl.read<uint8_t>(from);
    size_t right = 0;
    while (right < seen.size() && seen[right] == frame_byte(plane, right % row_size, right / row_size)) ++right;
    CHECK(right == seen.size());
    check(clEnqueueReleaseVA_APIMediaSurfacesINTEL(cl.queue, 2, both, 0, nullptr, nullptr));
  }
  size_t wrong = 0;
  each_frame_byte(display, surfaces[1], format,
                  [&](uint8_t& byte, uint8_t value, unsigned y) { wrong += byte != (y & 4 ? 255 - value : value); });
  CHECK(wrong == 0);
  CHECK(vaDestroySurfaces(display, surfaces.data(), 2) == VA_STATUS_SUCCESS);
}

TEST_CASE("Intel's media drivers share surfaces with the GPU and with the CPU", "[no-sanitizer]") {
  const auto [driver, chip] = GENERATE(table<const char*, const char*>({{"iHD", "skl"},
                                                                        {"iHD", "bxt"},
                                                                        {"iHD", "bdw"},
                                                                        {"i965", "skl"},
                                                                        {"i965", "chv"},
                                                                        {"i965", "hsw"},
                                                                        {"i965", "ivb"},
                                                                        {"i965", "byt"}}));
  const char* device = GENERATE("gen", "cpu");
  const TempDir folder;
  const Ended ended = run_program({build_dir() / "tests/drm/drm_tests", "[.media-driver]"},
                                  {.environment = {{"LD_PRELOAD", build_dir() / "libcruller-i915-sim.so"},
                                                   {"LIBVA_DRIVER_NAME", driver},
                                                   {"CRULLER_SIM_CHIP", chip},
                                                   {"CRULLER_DEVICE", device},
                                                   {"CRULLER_CACHE_DIR", folder.path()}},
                                   .folder = folder.path()});
  INFO(driver << " " << chip << " " << device << "\n" << ended.out << ended.err);
  CHECK_THAT(ended.out, Catch::Contains("All tests passed"));
}

}  // namespace cruller::test
