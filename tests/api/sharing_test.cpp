// There is no GPU here, so a memfd stands for each dma-buf.
#include <CL/cl_intel.h>
#include <CL/cl_va_api_media_sharing_intel.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <va/va_backend.h>
#include <va/va_drmcommon.h>

#include <cstring>

#include "api/devices.h"
#include "common/files.h"

// libva's window systems make their displays with these.
extern "C" VADisplayContextP va_newDisplayContext();
extern "C" VADriverContextP va_newDriverContext(VADisplayContextP display);

namespace cruller::test {
namespace {

Descriptor file_of(const std::vector<uint8_t>& bytes) {
  Descriptor file(memfd_create("test", 0));
  REQUIRE(write(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  return file;
}

std::vector<uint8_t> bytes_of(int file, size_t size) {
  const std::string text = read_at(file, 0, size);
  return {text.begin(), text.end()};
}

constexpr const char* invert_source = R"(kernel void run(read_only image2d_t from, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, 1 - read_imagef(from, at));
  })";

TEST_CASE("Beignet's maps wait for the queue, and take the host's writes") {
  ON_EACH_DEVICE();
  const Kernel add = cl.kernel(add_source);
  const Mem buffer = make(clCreateBuffer, cl.context, CL_MEM_PINNABLE, 400, nullptr);
  check(clPinBufferIntel(buffer));
  std::fill_n(static_cast<int*>(clIntelMapBuffer(buffer, nullptr)), 100, 3);
  check(clIntelUnmapBuffer(buffer));
  Session::set_args(add, buffer, 1);
  for (int i = 0; i < 20; ++i) check(cl.enqueue(add, {{100}}));
  CHECK(static_cast<int*>(clMapBufferGTTIntel(buffer, nullptr))[99] == 23);
  check(clUnmapBufferGTTIntel(buffer));
  CHECK(clUnmapBufferIntel(buffer) == CL_INVALID_VALUE);
  check(clUnpinBufferIntel(buffer));

  cl_int version = -1;
  check(clGetGenVersionIntel(cl.device, &version));
  if (name_of(cl.device).find("Skylake") != std::string::npos) CHECK(version == 9);
  if (name_of(cl.device).find("Ivy Bridge") != std::string::npos) CHECK(version == 7);
}

TEST_CASE("a buffer is its file, both ways") {
  ON_EACH_DEVICE();
  const Descriptor file = file_of(std::vector<uint8_t>(4096));
  const cl_mem_properties properties[] = {CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR,
                                          static_cast<cl_mem_properties>(file.get()), 0};
  CHECK(code_of(clCreateBufferWithProperties, cl.context, properties, 0, 4097, nullptr) == CL_INVALID_BUFFER_SIZE);
  const Mem buffer = make(clCreateBufferWithProperties, cl.context, properties, 0, 4096, nullptr);
  const Kernel add = cl.kernel(add_source);
  cl_mem shared = buffer;
  for (const uint8_t value : {10, 20}) {
    REQUIRE(pwrite(file.get(), &value, 1, 0) == 1);
    check(clEnqueueAcquireExternalMemObjectsKHR(cl.queue, 1, &shared, 0, nullptr, nullptr));
    cl.run(add, {{1}}, buffer, 1);
    check(clEnqueueReleaseExternalMemObjectsKHR(cl.queue, 1, &shared, 0, nullptr, nullptr));
    check(clFinish(cl.queue));
    CHECK(bytes_of(file.get(), 1)[0] == value + 1);
  }
  const cl_import_buffer_info_intel closed{-1, 16};
  CHECK(code_of(clCreateBufferFromFdINTEL, cl.context, &closed) == CL_INVALID_VALUE);
  CHECK(code_of(clCreateBufferFromLibvaIntel, cl.context, 0) == CL_INVALID_VALUE);
}

TEST_CASE("a read-only file is read in place, and only a GPU writes it") {
  ON_EACH_DEVICE();
  const Descriptor file = file_of(std::vector<uint8_t>(4096, 1));
  const Descriptor read_only(open(("/proc/self/fd/" + std::to_string(file.get())).c_str(), O_RDONLY));
  const cl_mem_properties properties[] = {CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR,
                                          static_cast<cl_mem_properties>(read_only.get()), 0};
  const Mem buffer = make(clCreateBufferWithProperties, cl.context, properties, 0, 4096, nullptr);
  const Mem out = cl.buffer(1);
  const Kernel copy = cl.kernel("kernel void run(global const uchar* from, global uchar* to) { *to = from[9]; }");
  for (const uint8_t value : {10, 20}) {
    REQUIRE(pwrite(file.get(), &value, 1, 9) == 1);
    cl.run(copy, {{1}}, buffer, out);
    CHECK(cl.read<uint8_t>(out)[0] == value);
  }

  const int word = 0;
  CHECK(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr) == CL_INVALID_OPERATION);
  CHECK(clEnqueueFillBuffer(cl.queue, buffer, &word, 4, 0, 4, 0, nullptr, nullptr) == CL_INVALID_OPERATION);
  CHECK(clEnqueueCopyBuffer(cl.queue, out, buffer, 0, 0, 1, 0, nullptr, nullptr) == CL_INVALID_OPERATION);
  CHECK(!clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, nullptr, nullptr, nullptr));

  const bool is_gen = name_of(cl.device).find("simulated") != std::string::npos;
  const Kernel add = cl.kernel(add_source);
  Session::set_args(add, buffer, 2);
  CHECK(cl.enqueue(add, {{1}}) == (is_gen ? CL_SUCCESS : CL_INVALID_OPERATION));
  CHECK(cl.read<uint8_t>(buffer)[0] == (is_gen ? 3 : 1));
  CHECK(code_of(clCreateBufferWithProperties, cl.context, properties, CL_MEM_WRITE_ONLY, 4096, nullptr) ==
        (is_gen ? CL_SUCCESS : CL_INVALID_VALUE));
}

TEST_CASE("an exported buffer keeps its bytes, and shares later ones with another context") {
  ON_EACH_DEVICE();
  const Kernel add = cl.kernel(add_source);
  const Mem buffer = cl.buffer(std::vector<int>(50, 1));
  cl.run(add, {{50}}, buffer, 1);
  int raw = -1;
  check(clGetMemObjectFdIntel(cl.context, buffer, &raw));
  const Descriptor file(raw);
  const Session other(api_devices().front());
  const cl_import_buffer_info_intel info{raw, 200};
  const Mem imported = make(clCreateBufferFromFdINTEL, other.context, &info);
  cl.run(add, {{50}}, buffer, 5);
  CHECK(other.read<int>(imported) == std::vector<int>(50, 7));
}

TEST_CASE("two planes of one file are two images") {
  ON_EACH_DEVICE();
  std::vector<uint8_t> bytes = noise<uint8_t>(4096);
  const Descriptor file = file_of(bytes);
  const auto plane = [&](uint32_t offset) {
    const cl_import_image_info_intel info{file.get(), 4096, CL_MEM_OBJECT_IMAGE2D, {CL_R, CL_UNORM_INT8}, offset, 50,
                                          10,         64};
    return make(clCreateImageFromFdINTEL, cl.context, &info);
  };
  cl.run(cl.kernel(invert_source), {{50, 10}}, plane(0), plane(640));
  for (size_t i = 0; i < 640; ++i) bytes[640 + i] = i % 64 < 50 ? 255 - bytes[i] : bytes[640 + i];
  CHECK(bytes_of(file.get(), 4096) == bytes);
}

TEST_CASE("images view the planes of NV12, and the bytes of a buffer") {
  ON_EACH_DEVICE();
  std::vector<uint8_t> nv12 = noise<uint8_t>(20 * 12);
  const cl_image_format planar{CL_NV12_INTEL, CL_UNORM_INT8};
  const cl_image_format chroma{CL_RG, CL_UNORM_INT8};
  const cl_mem_flags flags =
      CL_MEM_HOST_NO_ACCESS | CL_MEM_NO_ACCESS_INTEL | CL_MEM_ACCESS_FLAGS_UNRESTRICTED_INTEL | CL_MEM_COPY_HOST_PTR;
  const Mem frame = make(clCreateImage2D, cl.context, flags, &planar, 20, 8, 0, nv12.data());
  const cl_image_desc second_plane{CL_MEM_OBJECT_IMAGE2D, 0, 0, 1, 0, 0, 0, 0, 0, {frame}};
  const Mem buffer = cl.buffer(24 * 4);
  const cl_image_desc over_buffer{CL_MEM_OBJECT_IMAGE2D, 10, 4, 0, 0, 24, 0, 0, 0, {buffer}};
  cl.run(cl.kernel(invert_source), {{10, 4}},
         make(clCreateImage, cl.context, CL_MEM_READ_ONLY, &chroma, &second_plane, nullptr),
         make(clCreateImage, cl.context, 0, &chroma, &over_buffer, nullptr));
  std::vector<uint8_t> expected(24 * 4);
  for (size_t i = 0; i < 80; ++i) expected[i / 20 * 24 + i % 20] = 255 - nv12[160 + i];
  CHECK(cl.read<uint8_t>(buffer) == expected);
}

/// A display with no window system, whose driver is va_driver/main.c.
VADisplay test_display() {
  static VADisplay display = [] {
    setenv("LIBVA_DRIVERS_PATH", VA_DRIVER_FOLDER, 1);
    setenv("LIBVA_DRIVER_NAME", "test", 1);
    setenv("LIBVA_MESSAGING_LEVEL", "1", 1);
    VADisplayContextP context = va_newDisplayContext();
    context->vaIsValid = [](VADisplayContextP) { return 1; };
    context->vaGetDriverName = [](VADisplayContextP, char** name) { return *name = strdup("test"), VA_STATUS_SUCCESS; };
    va_newDriverContext(context);
    int major = 0;
    int minor = 0;
    REQUIRE(vaInitialize(context, &major, &minor) == VA_STATUS_SUCCESS);
    return context;
  }();
  return display;
}

Descriptor file_of_surface(VASurfaceID surface) {
  VADRMPRIMESurfaceDescriptor exported{};
  REQUIRE(vaExportSurfaceHandle(test_display(), surface, VA_SURFACE_ATTRIB_MEM_TYPE_DRM_PRIME_2, 0, &exported) ==
          VA_STATUS_SUCCESS);
  return Descriptor(exported.objects[0].fd);
}

TEST_CASE("a kernel goes between a linear VA surface and a tiled one") {
  Session cl(GENERATE(from_range(api_devices())));
  INFO(name_of(cl.device));
  const cl_context_properties properties[] = {CL_CONTEXT_VA_API_DISPLAY_INTEL,
                                              reinterpret_cast<cl_context_properties>(test_display()), 0};
  cl.context = make(clCreateContext, properties, 1, &cl.device, nullptr, nullptr);
  cl.queue = make(clCreateCommandQueue, cl.context, cl.device, 0);
  VASurfaceID surfaces[2];
  REQUIRE(vaCreateSurfaces(test_display(), VA_RT_FORMAT_YUV420, 150, 80, surfaces, 2, nullptr, 0) == VA_STATUS_SUCCESS);
  const int from = GENERATE(0, 1);
  constexpr size_t plane_size = 256 * 64;
  const std::vector<uint8_t> bytes = noise<uint8_t>(2 * plane_size);
  REQUIRE(pwrite(file_of_surface(surfaces[from]).get(), bytes.data(), bytes.size(), 0) == std::ssize(bytes));

  const Mem source = make(clCreateFromVA_APIMediaSurfaceINTEL, cl.context, CL_MEM_READ_ONLY, &surfaces[from], 1);
  const Mem target = make(clCreateFromVA_APIMediaSurfaceINTEL, cl.context, CL_MEM_WRITE_ONLY, &surfaces[1 - from], 1);
  CHECK(code_of(clCreateFromVA_APIMediaSurfaceINTEL, cl.context, 0, &surfaces[0], 1) ==
        CL_INVALID_VA_API_MEDIA_SURFACE_INTEL);
  CHECK(code_of(clCreateFromVA_APIMediaSurfaceINTEL, cl.context, 0, &surfaces[0], 2) == CL_INVALID_VALUE);
  CHECK(ask<cl_uint>(clGetImageInfo, source, CL_IMAGE_VA_API_PLANE_INTEL) == 1);
  const Kernel invert = cl.kernel(invert_source);
  Session::set_args(invert, source, target);
  CHECK(cl.enqueue(invert, {{75, 40}}) == CL_VA_API_MEDIA_SURFACE_NOT_ACQUIRED_INTEL);
  cl_mem both[] = {source, target};
  check(clEnqueueAcquireVA_APIMediaSurfacesINTEL(cl.queue, 2, both, 0, nullptr, nullptr));
  CHECK(clEnqueueAcquireVA_APIMediaSurfacesINTEL(cl.queue, 1, both, 0, nullptr, nullptr) ==
        CL_VA_API_MEDIA_SURFACE_ALREADY_ACQUIRED_INTEL);
  check(cl.enqueue(invert, {{75, 40}}));
  check(clEnqueueReleaseVA_APIMediaSurfacesINTEL(cl.queue, 2, both, 0, nullptr, nullptr));

  const auto place = [](bool tiled, size_t x, size_t y) {
    return plane_size +
           (tiled ? (y / 32 * 2 + x / 128) * 4096 + x % 128 / 16 * 512 + y % 32 * 16 + x % 16 : y * 256 + x);
  };
  std::vector<uint8_t> expected(bytes.size());
  for (size_t y = 0; y < 40; ++y) {
    for (size_t x = 0; x < 150; ++x) expected[place(from == 0, x, y)] = 255 - bytes[place(from == 1, x, y)];
  }
  CHECK((bytes_of(file_of_surface(surfaces[1 - from]).get(), bytes.size()) == expected));
}

}  // namespace
}  // namespace cruller::test
