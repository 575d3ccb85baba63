/* Compiles and launches on one of musl's own small threads, and needs a large stack on one of Cruller's. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

static void CL_CALLBACK use_much_stack(cl_event event, cl_int status, void* done) {
  (void)event, (void)status;
  volatile char much[1 << 20];
  for (size_t at = sizeof much; at > 0; at -= 1024) much[at - 1] = 1;
  sem_post(done);
}

static void* run(void* unused) {
  cl_device_id device = NULL;
  clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  const char* source = "kernel void square(global int* p) { p[get_global_id(0)] *= p[get_global_id(0)]; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) return unused;

  cl_int values[] = {3, 4}, refusal = CL_SUCCESS;
  clCreateKernel(program, "absent", &refusal); /* An exception is thrown and caught. */
  cl_kernel kernel = clCreateKernel(program, "square", NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
  cl_event gate = clCreateUserEvent(context, NULL), launch = NULL;
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){2}, NULL, 1, &gate, &launch);
  sem_t done;
  sem_init(&done, 0, 0);
  clSetEventCallback(launch, CL_COMPLETE, use_much_stack, &done);
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFlush(queue);
  sem_wait(&done);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
  printf("%d %d %d\n", values[0], values[1], refusal);
  return unused;
}

int main(void) {
  pthread_t thread;
  return pthread_create(&thread, NULL, run, NULL) || pthread_join(thread, NULL);
}
