/* host SOURCE OPTIONS [link]: builds the kernel `run(global int* out)` of a text, runs it on 64 work-items, and prints
 * the sum of the results and where the binary came from. */
#include <cruller/cruller.h>
#include <stdio.h>
#ifdef EMBEDDED
#include "kernels.h"
#endif

int main(int argc, char** argv) {
  const char* source = argc > 1 ? argv[1] : "";
  const char* options = argc > 2 ? argv[2] : "";
#ifdef EMBEDDED
  source = kernels_scaled;
  options = kernels_options;
#endif
  cl_device_id device = NULL;
  clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  cl_int status = argc > 3 ? clCompileProgram(program, 1, &device, options, 0, NULL, NULL, NULL, NULL)
                           : clBuildProgram(program, 1, &device, options, NULL, NULL);
  if (argc > 3 && status == CL_SUCCESS)
    program = clLinkProgram(context, 1, &device, "", 1, &program, NULL, NULL, &status);
  static char log[1 << 16];
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
  fputs(log, stderr);
  if (status != CL_SUCCESS) return 1;

  cl_int out[64] = {0};
  const size_t count = 64;
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof out, out, NULL);
  cl_kernel kernel = clCreateKernel(program, "run", NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL);
  int sum = 0;
  for (size_t i = 0; i < count; ++i) sum += out[i];
  cruller_origin origin = CRULLER_ORIGIN_HOST;
  cruller_get_origin(program, device, &origin);
  const char* origins[] = {"compiled", "cached", "bundled", "given"};
  printf("%d %s", sum, origins[origin]);
  return 0;
}
