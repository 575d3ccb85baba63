/* An attract screen that needs no other file: no library, compiler, cache or home folder.
 *
 *   kiosk > frame.ppm
 *   kiosk 250 | ffplay -f ppm_pipe -
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernels.h"

enum { width = 640, height = 360, frames_per_second = 25 };

static void report(const char* reason, const void* details, size_t size, void* user_data) {
  (void)details, (void)size, (void)user_data;
  fprintf(stderr, "kiosk: %s\n", reason);
}

int main(int argc, char** argv) {
  const int frames = argc > 1 ? atoi(argv[1]) : 1;
  if (frames < 1 || isatty(STDOUT_FILENO)) {
    fputs("usage: kiosk [FRAMES] > pictures.ppm\n", stderr);
    return 2;
  }

  cl_device_id device = NULL;
  clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, report, NULL, NULL);
  const char* source = kernels_plasma;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, kernels_options, NULL, NULL) != CL_SUCCESS) return 1;

  static unsigned char pixels[width * height * 3];
  const size_t size[] = {width, height};
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "plasma", NULL);
  cl_mem frame = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof pixels, pixels, NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &frame);
  for (int i = 0; i < frames; ++i) {
    const float seconds = (float)i / frames_per_second;
    clSetKernelArg(kernel, 1, sizeof seconds, &seconds);
    if (clEnqueueNDRangeKernel(queue, kernel, 2, NULL, size, NULL, 0, NULL, NULL) != CL_SUCCESS ||
        clEnqueueReadBuffer(queue, frame, CL_TRUE, 0, sizeof pixels, pixels, 0, NULL, NULL) != CL_SUCCESS) {
      return 1;
    }
    printf("P6 %d %d 255\n", width, height);
    if (fwrite(pixels, sizeof pixels, 1, stdout) != 1 || fflush(stdout) != 0) {
      perror("kiosk: cannot write a frame");
      return 1;
    }
  }
  return 0;
}
