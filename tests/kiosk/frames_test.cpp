// Real dma-bufs, from vgem and virtio-gpu. These run in the guest of scripts/test-kiosk.
#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include "support/opencl.h"

// After the choice of what the Khronos headers declare.
#include <CL/cl_gl.h>
#include <CL/cl_intel.h>
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <cruller/cruller.h>
#include <drm_fourcc.h>
#include <fcntl.h>
#include <gbm.h>
#include <xf86drm.h>

#include <catch2/catch.hpp>
#include <thread>

#include "common/files.h"

namespace cruller::test {
namespace {

Descriptor open_card(std::string_view driver) {
  for (const char* path : {"/dev/dri/card0", "/dev/dri/card1"}) {
    Descriptor card(open(path, O_RDWR));
    const std::shared_ptr<drmVersion> version(drmGetVersion(card.get()), drmFreeVersion);
    if (version && version->name == driver) return card;
  }
  throw std::runtime_error("the card is missing");
}

struct Dumb {
  explicit Dumb(std::string_view driver) : card(open_card(driver)) {
    REQUIRE(drmIoctl(card.get(), DRM_IOCTL_MODE_CREATE_DUMB, &buffer) == 0);
    REQUIRE(drmPrimeHandleToFD(card.get(), buffer.handle, DRM_RDWR, &dma_buf) == 0);
  }

  Descriptor card;
  drm_mode_create_dumb buffer{64, 64, 32, 0, 0, 0, 0};
  int dma_buf = -1;
};

// Linux's drm/vgem_drm.h, which libdrm lacks.
struct AttachFence {
  uint32_t handle, is_write, fence, pad;
};
struct SignalFence {
  uint32_t fence, flags;
};

TEST_CASE("a command waits for the fences that concern it") {
  const Session cl;
  const Dumb frame("vgem");
  const auto [acquires, fence_writes, command_writes] = GENERATE(table<bool, bool, bool>(
      {{true, true, false}, {true, false, true}, {true, false, false}, {false, true, false}, {false, false, true}}));
  const cl_mem_properties properties[] = {CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR, cl_mem_properties(frame.dma_buf), 0};
  const Mem buffer = make(clCreateBufferWithProperties, cl.context, properties,
                          command_writes ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, 4096, nullptr);
  AttachFence attach{frame.buffer.handle, fence_writes, 0, 0};
  REQUIRE(drmCommandWriteRead(frame.card.get(), 1, &attach, sizeof attach) == 0);

  cl_mem shared = buffer;
  cl_event raw = nullptr;
  int word = 0;
  if (acquires) check(clEnqueueAcquireExternalMemObjectsKHR(cl.queue, 1, &shared, 0, nullptr, nullptr));
  check(command_writes ? clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 0, 4, &word, 0, nullptr, &raw)
                       : clEnqueueReadBuffer(cl.queue, buffer, CL_FALSE, 0, 4, &word, 0, nullptr, &raw));
  const Event command = own(raw);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  const bool is_done = ask<cl_int>(clGetEventInfo, command, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE;
  CHECK(is_done == (!fence_writes && !command_writes));
  SignalFence signal{attach.fence, 0};
  REQUIRE(drmCommandWrite(frame.card.get(), 2, &signal, sizeof signal) == 0);
  check(clFinish(cl.queue));
}

TEST_CASE("a texture that Mesa exports is shared, and not copied") {
  const Dumb frame("virtio_gpu");
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_GBM_KHR, gbm_create_device(frame.card.get()), nullptr);
  REQUIRE(eglInitialize(display, nullptr, nullptr));
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
  REQUIRE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
  const EGLAttrib source[] = {EGL_WIDTH,
                              64,
                              EGL_HEIGHT,
                              64,
                              EGL_LINUX_DRM_FOURCC_EXT,
                              DRM_FORMAT_ARGB8888,
                              EGL_DMA_BUF_PLANE0_FD_EXT,
                              frame.dma_buf,
                              EGL_DMA_BUF_PLANE0_OFFSET_EXT,
                              0,
                              EGL_DMA_BUF_PLANE0_PITCH_EXT,
                              frame.buffer.pitch,
                              EGL_NONE};
  EGLImage image = eglCreateImage(display, EGL_NO_CONTEXT, EGL_LINUX_DMA_BUF_EXT, nullptr, source);
  REQUIRE(image);
  GLuint texture = 0, framebuffer = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  reinterpret_cast<void (*)(GLenum, EGLImage)>(eglGetProcAddress("glEGLImageTargetTexture2DOES"))(GL_TEXTURE_2D, image);
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);

  Session cl;
  const cl_context_properties properties[] = {CL_GL_CONTEXT_KHR, reinterpret_cast<cl_context_properties>(context),
                                              CL_EGL_DISPLAY_KHR, reinterpret_cast<cl_context_properties>(display), 0};
  cl.context = make(clCreateContext, properties, 1, &cl.device, nullptr, nullptr);
  cl.queue = make(clCreateCommandQueue, cl.context, cl.device, 0);
  std::string log;
  cruller_set("CRULLER_LOG", "api");
  cruller_set_log_sink([](const char*, const char* line, void* text) { *static_cast<std::string*>(text) += line; },
                       &log);
  const Mem shared = make(clCreateFromGLTexture, cl.context, 0, GL_TEXTURE_2D, 0, texture);
  cruller_set_log_sink(nullptr, nullptr);
  CHECK_THAT(log, Catch::Contains("is shared"));

  cl_mem object = shared;
  const float colour[] = {0.2F, 0.4F, 0.6F, 0.8F};
  const size_t origin[] = {5, 7, 0}, one[] = {1, 1, 1};
  check(clEnqueueAcquireGLObjects(cl.queue, 1, &object, 0, nullptr, nullptr));
  check(clEnqueueFillImage(cl.queue, shared, colour, origin, one, 0, nullptr, nullptr));
  check(clEnqueueReleaseGLObjects(cl.queue, 1, &object, 0, nullptr, nullptr));
  std::vector<uint8_t> pixel(4);
  glReadPixels(5, 7, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
  CHECK(pixel == std::vector<uint8_t>{51, 102, 153, 204});
}

}  // namespace
}  // namespace cruller::test
