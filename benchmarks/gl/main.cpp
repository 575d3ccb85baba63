// What sharing a 1080p texture adds to a frame where GL exports no dma-buf, beside a plain glTexSubImage2D.
#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

namespace {

constexpr size_t width = 1920, height = 1080;
constexpr int rounds = 301;

const char* source = R"(
  kernel void whole(write_only image2d_t frame) {
    write_imagef(frame, (int2)(get_global_id(0), get_global_id(1)), get_global_id(0) / 1920.0f);
  }
  kernel void stripes(write_only image2d_t frame) {
    if (get_global_id(1) % 8 != 0) write_imagef(frame, (int2)(get_global_id(0), get_global_id(1)), 1);
  })";

template <class Work>
double milliseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

int main() {
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
  eglInitialize(display, nullptr, nullptr);
  eglBindAPI(EGL_OPENGL_API);
  EGLContext gl = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, nullptr);
  if (!eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl)) return std::fputs("there is no GL\n", stderr), 1;
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, width, height);

  const cl_context_properties properties[] = {CL_GL_CONTEXT_KHR, reinterpret_cast<cl_context_properties>(gl),
                                              CL_EGL_DISPLAY_KHR, reinterpret_cast<cl_context_properties>(display), 0};
  cl_device_id device = nullptr;
  clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
  cl_context context = clCreateContext(properties, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  cl_int failed = clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  cl_mem shared = clCreateFromGLTexture(context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, texture, nullptr);
  std::vector<uint32_t> pixels(width * height);
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, 0, 0, 0, 0, {}};
  cl_mem plain = clCreateImage(context, CL_MEM_USE_HOST_PTR, &format, &description, pixels.data(), nullptr);

  std::printf(
      "%s\n\n| Kernel | Shared frame, less the kernel | glTexSubImage2D | Ratio |\n| --- | ---: | ---: | ---: |\n",
      glGetString(GL_RENDERER));
  for (const char* name : {"whole", "stripes"}) {
    cl_kernel kernel = clCreateKernel(program, name, nullptr);
    const auto launch = [&](cl_mem image) {
      const size_t size[] = {width, height};
      failed |= clSetKernelArg(kernel, 0, sizeof(cl_mem), &image);
      failed |= clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, size, nullptr, 0, nullptr, nullptr);
    };
    std::vector<double> launches, uploads, frames;
    for (int round = 0; round < rounds; ++round) {
      launches.push_back(milliseconds_of([&] { launch(plain), clFinish(queue); }));
      uploads.push_back(milliseconds_of([&] {
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
        glFinish();
      }));
      frames.push_back(milliseconds_of([&] {
        failed |= clEnqueueAcquireGLObjects(queue, 1, &shared, 0, nullptr, nullptr);
        launch(shared);
        failed |= clEnqueueReleaseGLObjects(queue, 1, &shared, 0, nullptr, nullptr);
      }));
    }
    if (failed) return std::fputs("a call failed; CRULLER_LOG=api says why\n", stderr), 1;
    const double added = median(frames) - median(launches);
    std::printf("| %s | %.3f ms | %.3f ms | %.2f× |\n", name, added, median(uploads), added / median(uploads));
  }
}
