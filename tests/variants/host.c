/* host FRAMES [FILE]: launches window.cl, or a binary of it, once for each frame. It prints whether the first launch
 * ran as a variant, and the last result. */
#include <cruller/cruller.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef EMBEDDED
#include "kernels.h"
#endif

enum { items = 64, radius = 4 };

static cl_program load(cl_context context, cl_device_id device, const char* path) {
  static char bytes[1 << 20];
  const char* text = bytes;
  size_t size = 0;
  FILE* file = path ? fopen(path, "rb") : NULL;
  if (file) {
    size = fread(bytes, 1, sizeof bytes - 1, file);
    fclose(file);
  }
#ifdef EMBEDDED
  text = kernels_window;
#endif
  if (strncmp(text, "CRULLBIN", 8) != 0) return clCreateProgramWithSource(context, 1, &text, NULL, NULL);
  return clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char**)&text, NULL, NULL);
}

int main(int argc, char** argv) {
  cl_device_id device = NULL;
  clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_program program = load(context, device, argc > 2 ? argv[2] : NULL);
  if (argc < 2 || clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) return 1;

  cl_int values[items * radius];
  for (int i = 0; i < items * radius; ++i) values[i] = i;
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  cl_mem out = clCreateBuffer(context, 0, sizeof values, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "run", NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &in);
  clSetKernelArg(kernel, 1, sizeof(cl_mem), &out);
  clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){radius});
  cruller_counters first = {0};
  for (cl_int frame = 0; frame < strtol(argv[1], NULL, 10); ++frame) {
    cl_event launch = NULL;
    clSetKernelArg(kernel, 3, sizeof frame, &frame);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){items}, NULL, 0, NULL, &launch);
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    if (frame == 0) cruller_get_counters(launch, &first, sizeof first);
    clReleaseEvent(launch);
  }
  printf("%s %d", first.variant ? "variant" : "general", values[items - 1]);
  return 0;
}
