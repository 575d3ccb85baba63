// libva's buffers, by their GEM names. The names are opened on /dev/dri/card0, so the simulator is preloaded.
#include <CL/cl_intel.h>
#include <drm.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <numeric>
#include <span>

#include "common/files.h"
#include "support/opencl.h"
#include "support/process.h"

namespace cruller::test {
namespace {

/// What a decoder would hold: 64 rows of 64 dwords.
struct NamedFrame {
  static constexpr size_t size = 64 * 64 * sizeof(uint32_t);

  NamedFrame() {
    REQUIRE(ftruncate(pages.get(), size) == 0);
    dwords = {static_cast<uint32_t*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, pages.get(), 0)),
              size / 4};
    std::iota(dwords.begin(), dwords.end(), 0);
    drm_prime_handle imported{.handle = 0, .flags = 0, .fd = pages.get()};
    REQUIRE(ioctl(card.get(), DRM_IOCTL_PRIME_FD_TO_HANDLE, &imported) == 0);
    link.handle = imported.handle;
    REQUIRE(ioctl(card.get(), DRM_IOCTL_GEM_FLINK, &link) == 0);
  }
  ~NamedFrame() { munmap(dwords.data(), size); }

  const Descriptor card{open("/dev/dri/card0", O_RDWR | O_CLOEXEC)};
  const Descriptor pages{memfd_create("frame", MFD_CLOEXEC)};
  std::span<uint32_t> dwords;
  drm_gem_flink link{};
};

}  // namespace

TEST_CASE("kernels work in place on a named buffer", "[.preloaded]") {
  const Session cl;
  const std::string name = ask<std::string>(clGetDeviceInfo, cl.device, CL_DEVICE_NAME);
  REQUIRE(name.starts_with("Intel HD Graphics") == (std::getenv("CRULLER_DEVICE") == std::string("gen")));
  const NamedFrame frame;
  const Mem buffer = make(clCreateBufferFromLibvaIntel, cl.context, frame.link.name);
  CHECK(ask<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) == frame.size);
  cl.run(cl.kernel("kernel void run(global uint* p) { p[get_global_id(0)] *= 3; }"), {{frame.dwords.size()}}, buffer);
  for (uint32_t i = 0; i < frame.dwords.size(); ++i) REQUIRE(frame.dwords[i] == 3 * i);

  // 20 by 10 pixels, from row 16 on.
  const cl_libva_image place{frame.link.name, 16 * 256, 20, 10, {CL_R, CL_UNSIGNED_INT32}, 256, {}};
  cl.run(cl.kernel(R"(kernel void run(write_only image2d_t image) {
    write_imageui(image, (int2)(get_global_id(0), get_global_id(1)), 7);
  })"),
         {{20, 10}}, make(clCreateImageFromLibvaIntel, cl.context, &place));
  for (uint32_t i = 0; i < frame.dwords.size(); ++i)
    REQUIRE(frame.dwords[i] == (i / 64 - 16 < 10 && i % 64 < 20 ? 7 : 3 * i));

  CHECK(code_of(clCreateBufferFromLibvaIntel, cl.context, frame.link.name + 1000) == CL_INVALID_VALUE);
  const cl_libva_image too_high{frame.link.name, 256, 64, 64, {CL_R, CL_UNSIGNED_INT32}, 256, {}};
  CHECK(code_of(clCreateImageFromLibvaIntel, cl.context, &too_high) == CL_INVALID_IMAGE_SIZE);
}

TEST_CASE("libva's names open on the GPU and on the CPU") {
  const auto [chip, device] =
      GENERATE(table<const char*, const char*>({{"skl", "gen"}, {"ivb", "gen"}, {"skl", "cpu"}}));
  const TempDir folder;
  const Ended ended = run_program({build_dir() / "tests/drm/drm_tests", "[.preloaded]"},
                                  {.environment = {{"LD_PRELOAD", build_dir() / "libcruller-i915-sim.so"},
                                                   {"CRULLER_SIM_CHIP", chip},
                                                   {"CRULLER_DEVICE", device},
                                                   {"CRULLER_CACHE_DIR", folder.path()}},
                                   .folder = folder.path()});
  INFO(chip << " " << device << "\n" << ended.out << ended.err);
  CHECK_THAT(ended.out, Catch::Contains("All tests passed"));
}

}  // namespace cruller::test
