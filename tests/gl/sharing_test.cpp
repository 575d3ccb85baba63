// GL and EGL sharing, on whatever Mesa offers with no window: llvmpipe, where there is no GPU.
#include "api/devices.h"
#include "support/folders.h"

#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <CL/cl_egl.h>
#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <cruller/cruller.h>

#include <cstring>

namespace cruller::test {
namespace {

using Bytes = std::vector<uint8_t>;

Session sharing(cl_device_id device, cl_context_properties kind, void* display, void* context) {
  Session cl(device);
  const cl_context_properties properties[] = {CL_GL_CONTEXT_KHR, reinterpret_cast<cl_context_properties>(context), kind,
                                              reinterpret_cast<cl_context_properties>(display), 0};
  CHECK(ask<cl_device_id>(clGetGLContextInfoKHR, properties, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR) ==
        devices().front());
  cl.context = make(clCreateContext, properties, 1, &device, nullptr, nullptr);
  cl.queue = make(clCreateCommandQueue, cl.context, device, 0);
  return cl;
}

/// A context that is current while it lives.
struct Headless {
  explicit Headless(EGLenum api = EGL_OPENGL_API) {
    REQUIRE(eglInitialize(display, nullptr, nullptr));
    eglBindAPI(api);
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    REQUIRE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
  }
  ~Headless() {
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
  }
  Session share(cl_device_id device = api_devices().front()) const {
    return sharing(device, CL_EGL_DISPLAY_KHR, display, context);
  }

  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
  EGLContext context;
};

constexpr int width = 37, height = 5;

GLuint texture_of(const Bytes& pixels, GLint filter = GL_NEAREST) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  return texture;
}

Bytes pixels_of(GLuint name, GLenum kind = GL_TEXTURE_2D) {
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  kind == GL_RENDERBUFFER ? glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, kind, name)
                          : glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, kind, name, 0);
  Bytes pixels(width * height * 4);
  glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  glDeleteFramebuffers(1, &framebuffer);
  return pixels;
}

Bytes inverse_of(Bytes bytes) {
  for (uint8_t& byte : bytes) byte = 255 - byte;
  return bytes;
}

/// With no clFinish or glFinish, since the context is current on this thread.
void run_shared(const Session& cl, const Kernel& kernel, const Grid& grid, const std::vector<cl_mem>& objects) {
  check(clEnqueueAcquireGLObjects(cl.queue, objects.size(), objects.data(), 0, nullptr, nullptr));
  check(cl.enqueue(kernel, grid));
  check(clEnqueueReleaseGLObjects(cl.queue, objects.size(), objects.data(), 0, nullptr, nullptr));
}

constexpr const char* invert_source = R"(kernel void run(read_only image2d_t from, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, 1 - read_imagef(from, at));
  })";

void invert_between_objects(const Session& cl) {
  const GLuint from = texture_of(Bytes(width * height * 4)), to = texture_of(Bytes(width * height * 4));
  GLuint renderbuffer = 0;
  glGenRenderbuffers(1, &renderbuffer);
  glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
  const Mem first = make(clCreateFromGLTexture, cl.context, CL_MEM_READ_ONLY, GL_TEXTURE_2D, 0, from);
  const Mem middle = make(clCreateFromGLRenderbuffer, cl.context, CL_MEM_READ_WRITE, renderbuffer);
  const Mem last = make(clCreateFromGLTexture2D, cl.context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, to);
  const Kernel invert = cl.kernel(invert_source);
  for (const unsigned frame : {1, 2}) {
    const Bytes pixels = noise<uint8_t>(width * height * 4, frame);
    glBindTexture(GL_TEXTURE_2D, from);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    Session::set_args(invert, first, middle);
    run_shared(cl, invert, {{width, height}}, {first, middle});
    CHECK(pixels_of(renderbuffer, GL_RENDERBUFFER) == inverse_of(pixels));
    Session::set_args(invert, middle, last);
    run_shared(cl, invert, {{width, height}}, {middle, last});
    CHECK(pixels_of(to) == pixels);
  }
  GLint bound = 0;
  glGetIntegerv(GL_TEXTURE_BINDING_2D, &bound);
  CHECK(GLuint(bound) == from);
  CHECK(glGetError() == GL_NO_ERROR);
}

TEST_CASE("a texture goes through a renderbuffer to another, in GL and in GLES") {
  const Headless gl(GENERATE(EGL_OPENGL_API, EGL_OPENGL_ES_API));
  invert_between_objects(gl.share(GENERATE(from_range(api_devices()))));
}

TEST_CASE("GLX shares as EGL does", "[.glx]") {
  Display* display = XOpenDisplay(nullptr);
  REQUIRE(display);
  int wishes[] = {GLX_RGBA, 0};
  XVisualInfo* visual = glXChooseVisual(display, 0, wishes);
  GLXContext context = glXCreateContext(display, visual, nullptr, 1);
  XFree(visual);
  REQUIRE(glXMakeCurrent(display, DefaultRootWindow(display), context));
  invert_between_objects(sharing(api_devices().front(), CL_GLX_DISPLAY_KHR, display, context));
  const cl_context_properties wrong[] = {CL_GL_CONTEXT_KHR, 64, CL_GLX_DISPLAY_KHR,
                                         reinterpret_cast<cl_context_properties>(display), 0};
  CHECK(code_of(clCreateContextFromType, wrong, CL_DEVICE_TYPE_CPU, nullptr, nullptr) ==
        CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
}

TEST_CASE("what GL drew stays wherever a kernel does not write") {
  const Headless gl;
  const Session cl = gl.share();
  const auto [condition, columns] = GENERATE(table<std::string, size_t>(
      {{"true", 9}, {"at.x < 9", width}, {"at.x < limit", width}, {"at.x + 28 < get_image_width(to)", width}}));
  const Kernel paint = cl.kernel(
      "kernel void run(write_only image2d_t to, int limit) {"
      "  int2 at = (int2)(get_global_id(0), get_global_id(1));"
      "  if (" +
      condition + ") write_imagef(to, at, 1); }");
  const GLuint texture = texture_of(Bytes(width * height * 4));
  const Mem image = make(clCreateFromGLTexture, cl.context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, texture);
  Session::set_args(paint, image, 9);
  for (const unsigned frame : {1, 2}) {
    Bytes pixels = noise<uint8_t>(width * height * 4, frame);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    run_shared(cl, paint, {{columns, height}}, {image});
    for (int y = 0; y < height; ++y) std::memset(&pixels[y * width * 4], 255, 9 * 4);
    CHECK(pixels_of(texture) == pixels);
  }
}

TEST_CASE("a texture that a kernel is sure to fill is copied only to GL") {
  const Headless gl;
  const Session cl = gl.share();
  const std::string guard = GENERATE(as<std::string>(), "false", "at.x >= width || at.y >= get_image_height(other)",
                                     "!(at.x >= 0 && get_image_dim(to).x > at.x)");
  const Kernel paint = cl.kernel(
      "kernel void run(write_only image2d_t to, int width, read_only image2d_t other) {"
      "  int2 at = (int2)(get_global_id(0), get_global_id(1));"
      "  if (" +
      guard + ") return; write_imagef(to, at, 1); }");
  const GLuint texture = texture_of(Bytes(width * height * 4));
  const Mem image = make(clCreateFromGLTexture, cl.context, 0, GL_TEXTURE_2D, 0, texture);
  const Mem other = cl.image({CL_R, CL_FLOAT}, 1, height);
  Session::set_args(paint, image, width, other);
  const TempDir folder;
  const std::string path = folder.path() / "trace.json";
  cruller_set("CRULLER_TRACE", path.c_str());
  run_shared(cl, paint, {{64, 8}}, {image});
  cruller_set("CRULLER_TRACE", nullptr);
  CHECK_THAT(read_file(path), Catch::Contains("copy to GL") && !Catch::Contains("copy from GL"));
  CHECK(pixels_of(texture) == Bytes(width * height * 4, 255));
}

TEST_CASE("a GL buffer is shared, even if it allows no map") {
  const Headless gl;
  const Session cl = gl.share(GENERATE(from_range(api_devices())));
  std::vector<int> values(100, 3);
  GLuint name = 0;
  glGenBuffers(1, &name);
  glBindBuffer(GL_ARRAY_BUFFER, name);
  GENERATE(false, true) ? glBufferStorage(GL_ARRAY_BUFFER, 400, values.data(), 0)
                        : glBufferData(GL_ARRAY_BUFFER, 400, values.data(), GL_STATIC_DRAW);
  const Mem buffer = make(clCreateFromGLBuffer, cl.context, 0, name);
  const Kernel add = cl.kernel(add_source);
  Session::set_args(add, buffer, 4);
  run_shared(cl, add, {{100}}, {buffer});
  glGetBufferSubData(GL_ARRAY_BUFFER, 0, 400, values.data());
  CHECK(values == std::vector<int>(100, 7));
  cl_gl_object_type type = 0;
  check(clGetGLObjectInfo(buffer, &type, nullptr));
  CHECK(type == CL_GL_OBJECT_BUFFER);
}

TEST_CASE("a GL object that is deleted, incomplete or of another context gets the specification's error") {
  const Headless gl;
  const Session cl = gl.share();
  const Bytes pixels(width * height * 4);
  const auto texture_code = [&](GLuint name, GLint level = 0, GLenum target = GL_TEXTURE_2D) {
    return code_of(clCreateFromGLTexture, cl.context, CL_MEM_READ_ONLY, target, level, name);
  };
  CHECK(texture_code(texture_of(pixels, GL_NEAREST_MIPMAP_LINEAR)) == CL_INVALID_GL_OBJECT);
  const GLuint good = texture_of(pixels);
  CHECK(texture_code(good, 1) == CL_INVALID_GL_OBJECT);
  CHECK(texture_code(good, 6) == CL_INVALID_MIP_LEVEL);
  CHECK(texture_code(good, -1) == CL_INVALID_MIP_LEVEL);
  CHECK(texture_code(good, 0, GL_TEXTURE_3D) == CL_INVALID_GL_OBJECT);
  CHECK(texture_code(good, 0, GL_TEXTURE_CUBE_MAP) == CL_INVALID_VALUE);
  CHECK(texture_code(0) == CL_INVALID_GL_OBJECT);
  CHECK(code_of(clCreateFromGLBuffer, cl.context, 0, good) == CL_INVALID_GL_OBJECT);
  CHECK(code_of(clCreateFromGLRenderbuffer, cl.context, 0, good) == CL_INVALID_GL_OBJECT);
  CHECK(code_of(clCreateFromGLBuffer, cl.context, CL_MEM_USE_HOST_PTR, 1) == CL_INVALID_VALUE);
  CHECK(code_of(clCreateFromGLBuffer, Session().context, 0, 1) == CL_INVALID_CONTEXT);

  const Mem image = make(clCreateFromGLTexture, cl.context, 0, GL_TEXTURE_2D, 0, good);
  const auto acquire_code = [](const Session& session, cl_mem object) {
    return clEnqueueAcquireGLObjects(session.queue, 1, &object, 0, nullptr, nullptr);
  };
  CHECK(acquire_code(cl, cl.buffer(4)) == CL_INVALID_GL_OBJECT);
  CHECK(acquire_code(Session(), image) == CL_INVALID_CONTEXT);
  CHECK(acquire_code(gl.share(), image) == CL_INVALID_CONTEXT);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2 * width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  CHECK(acquire_code(cl, image) == CL_INVALID_GL_OBJECT);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT16, width, height, 0, GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
  CHECK(texture_code(good) == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  glDeleteTextures(1, &good);
  CHECK(acquire_code(cl, image) == CL_INVALID_GL_OBJECT);
  CHECK(texture_code(good) == CL_INVALID_GL_OBJECT);

  const Headless other;
  GLuint foreign = 0;
  for (int i = 0; i < 5; ++i) foreign = texture_of(pixels);
  CHECK(texture_code(foreign) == CL_INVALID_GL_OBJECT);
  const cl_context_properties wrong[] = {CL_GL_CONTEXT_KHR, 64, CL_EGL_DISPLAY_KHR,
                                         reinterpret_cast<cl_context_properties>(gl.display), 0};
  CHECK(code_of(clCreateContext, wrong, 1, &cl.device, nullptr, nullptr) == CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
}

TEST_CASE("fences of GL and EGL become events") {
  const Headless gl;
  const Session cl = gl.share();
  GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
  EGLSync egl_fence = eglCreateSync(gl.display, EGL_SYNC_FENCE, nullptr);
  const Event first = make(clCreateEventFromGLsyncKHR, cl.context, fence);
  const Event second = make(clCreateEventFromEGLSyncKHR, cl.context, egl_fence, gl.display);
  glDeleteSync(fence);
  const cl_event both[] = {first, second};
  check(clWaitForEvents(2, both));
  CHECK(ask<cl_command_type>(clGetEventInfo, first, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR);
  CHECK(clSetUserEventStatus(second, CL_COMPLETE) == CL_INVALID_EVENT);
  CHECK(code_of(clCreateEventFromGLsyncKHR, cl.context, fence) == CL_INVALID_GL_OBJECT);
  eglDestroySync(gl.display, egl_fence);
  CHECK(code_of(clCreateEventFromEGLSyncKHR, cl.context, egl_fence, gl.display) == CL_INVALID_EGL_OBJECT_KHR);
}

TEST_CASE("an EGL image needs no GL context in OpenCL's, and outlives its handle") {
  const Headless gl(EGL_OPENGL_ES_API);
  ON_EACH_DEVICE();
  const Bytes pixels = noise<uint8_t>(width * height * 4);
  const GLuint texture = texture_of(Bytes(pixels.size()));
  EGLImage image = eglCreateImage(gl.display, gl.context, EGL_GL_TEXTURE_2D,
                                  reinterpret_cast<EGLClientBuffer>(uintptr_t{texture}), nullptr);
  glFinish();
  const Mem shared = make(clCreateFromEGLImageKHR, cl.context, gl.display, image, CL_MEM_WRITE_ONLY, nullptr);
  eglDestroyImage(gl.display, image);
  CHECK(code_of(clCreateFromEGLImageKHR, cl.context, gl.display, image, 0, nullptr) == CL_INVALID_EGL_OBJECT_KHR);
  CHECK(code_of(clCreateFromEGLImageKHR, cl.context, nullptr, image, 0, nullptr) == CL_INVALID_VALUE);
  cl_mem object = shared;
  CHECK(clEnqueueReleaseEGLObjectsKHR(cl.queue, 1, &object, 0, nullptr, nullptr) == CL_EGL_RESOURCE_NOT_ACQUIRED_KHR);
  check(clEnqueueAcquireEGLObjectsKHR(cl.queue, 1, &object, 0, nullptr, nullptr));
  cl.run(cl.kernel(invert_source), {{width, height}}, cl.image({CL_RGBA, CL_UNORM_INT8}, width, height, pixels.data()),
         shared);
  check(clEnqueueReleaseEGLObjectsKHR(cl.queue, 1, &object, 0, nullptr, nullptr));
  check(clFinish(cl.queue));
  CHECK(pixels_of(texture) == inverse_of(pixels));
}

}  // namespace
}  // namespace cruller::test
