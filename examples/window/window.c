/* A kernel paints a GL texture, and GL shows it in a window.
 *
 *   window [FRAMES]
 */
#define GL_GLEXT_PROTOTYPES
#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <GLFW/glfw3.h>
#include <stdio.h>
#include <stdlib.h>

enum { width = 960, height = 540 };

static const char* source =
    "kernel void paint(write_only image2d_t frame, float seconds) {"
    "  const int2 pixel = (int2)(get_global_id(0), get_global_id(1));"
    "  const float2 at = convert_float2(pixel) / 64;"
    "  const float level = sin(at.x + seconds) + sin(at.y - seconds) + sin(2 * length(at - 5) - 3 * seconds);"
    "  write_imagef(frame, pixel, (float4)(0.5f + 0.5f * cos(level + (float3)(0, 2, 4)), 1));"
    "}";

static void report(const char* reason, const void* details, size_t size, void* user_data) {
  (void)details, (void)size, (void)user_data;
  fprintf(stderr, "window: %s\n", reason);
}

static void report_glfw(int code, const char* reason) { (void)code, report(reason, NULL, 0, NULL); }

int main(int argc, char** argv) {
  glfwSetErrorCallback(report_glfw);
  if (!glfwInit()) return 1;
  glfwWindowHint(GLFW_CONTEXT_CREATION_API, GLFW_EGL_CONTEXT_API);
  GLFWwindow* window = glfwCreateWindow(width, height, "Cruller", NULL, NULL);
  if (!window) return 1;
  glfwMakeContextCurrent(window);
  GLuint texture = 0, framebuffer = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, width, height);
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);

  const cl_context_properties gl[] = {CL_GL_CONTEXT_KHR, (cl_context_properties)eglGetCurrentContext(),
                                      CL_EGL_DISPLAY_KHR, (cl_context_properties)eglGetCurrentDisplay(), 0};
  cl_device_id device = NULL;
  clGetGLContextInfoKHR(gl, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, sizeof(cl_device_id), &device, NULL);
  cl_context context = clCreateContext(gl, 1, &device, report, NULL, NULL);
  if (!context) return report("cannot share with this GL; CRULLER_LOG=api says why", NULL, 0, NULL), 1;
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) return 1;
  cl_kernel kernel = clCreateKernel(program, "paint", NULL);
  cl_mem frame = clCreateFromGLTexture(context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, texture, NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &frame);

  for (long left = argc > 1 ? atol(argv[1]) : -1; left != 0 && !glfwWindowShouldClose(window); --left) {
    const float seconds = (float)glfwGetTime();
    const size_t size[] = {width, height};
    clSetKernelArg(kernel, 1, sizeof seconds, &seconds);
    /* GL's context is current on this thread, so these two need no glFinish before them and no clFinish after. */
    if (clEnqueueAcquireGLObjects(queue, 1, &frame, 0, NULL, NULL) != CL_SUCCESS ||
        clEnqueueNDRangeKernel(queue, kernel, 2, NULL, size, NULL, 0, NULL, NULL) != CL_SUCCESS ||
        clEnqueueReleaseGLObjects(queue, 1, &frame, 0, NULL, NULL) != CL_SUCCESS) {
      return 1;
    }
    int right = 0, top = 0;
    glfwGetFramebufferSize(window, &right, &top);
    glBlitFramebuffer(0, 0, width, height, 0, 0, right, top, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glfwSwapBuffers(window);
    glfwPollEvents();
  }
  return glGetError() != GL_NO_ERROR;
}
