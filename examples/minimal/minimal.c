/* The smallest program: it squares eight numbers.
 *
 *   cc minimal.c $(pkg-config --cflags --libs cruller)
 */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
#include <stdio.h>

/* Cruller gives the reason for each error here, with the log of a failed build. */
static void report(const char* reason, const void* details, size_t size, void* user_data) {
  (void)details, (void)size, (void)user_data;
  fprintf(stderr, "%s\n", reason);
}

int main(void) {
  const char* source = "kernel void square(global int* n) { n[get_global_id(0)] *= n[get_global_id(0)]; }";
  cl_int numbers[] = {1, 2, 3, 4, 5, 6, 7, 8};
  const size_t count = sizeof numbers / sizeof *numbers;

  cl_device_id device = NULL;
  clGetDeviceIDs(NULL, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, report, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) return 1;

  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "square", NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
  if (clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) != CL_SUCCESS ||
      clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL) != CL_SUCCESS ||
      clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL) != CL_SUCCESS) {
    return 1;
  }
  for (size_t i = 0; i < count; ++i) printf("%d%c", numbers[i], i + 1 < count ? ' ' : '\n');

  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
