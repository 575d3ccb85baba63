/* What Cruller offers beyond OpenCL. A host that goes through the ICD loader gets these calls, by name, from
 * clGetExtensionFunctionAddressForPlatform. All are safe from many threads. Later releases only add to this file. */
#ifndef CRULLER_CRULLER_H
#define CRULLER_CRULLER_H

#include <CL/cl.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Such as "0.1.0". */
const char* cruller_version(void);

/* Sets what a variable such as "CRULLER_CACHE_DIR" sets, and wins over it. With a null value the environment decides
 * again. The devices and their threads are chosen once, so set those before the first OpenCL call.
 * Returns CL_INVALID_VALUE if there is no such variable. */
cl_int cruller_set(const char* variable, const char* value);

/* Hands over a sealed bundle, which must stay where it is, unchanged, for the life of the process.
 * Returns CL_INVALID_BINARY if the bytes do not start as a bundle of a version that this runtime reads. */
cl_int cruller_add_bundle(const void* bytes, size_t size);

/* Sends the lines that CRULLER_LOG asks for to `sink`, or to standard error again if it is null. Any thread may
 * call it, and its strings last only for that call. */
void cruller_set_log_sink(void (*sink)(const char* topic, const char* line, void* user_data), void* user_data);

/* Where a program's binary came from. Later releases may add values. */
typedef enum cruller_origin {
  CRULLER_ORIGIN_COMPILER = 0,
  CRULLER_ORIGIN_CACHE = 1,
  CRULLER_ORIGIN_BUNDLE = 2,
  CRULLER_ORIGIN_HOST = 3 /* clCreateProgramWithBinary, or a built-in kernel. */
} cruller_origin;

/* Returns CL_INVALID_PROGRAM_EXECUTABLE unless the program has a binary for the device. */
cl_int cruller_get_origin(cl_program program, cl_device_id device, cruller_origin* origin);

/* What one command did. A count that does not apply, or that the device cannot give, is 0. */
typedef struct cruller_counters {
  uint64_t nanoseconds; /* Needs CL_QUEUE_PROFILING_ENABLE. */
  uint64_t work_items;
  uint64_t group_size[3]; /* As the host gave it or the device chose it. */
  uint64_t simd_width;    /* Work-items that ran in step. */
  uint64_t threads;       /* Of the host on the CPU device; of the execution units on a GPU. */
  uint64_t bytes_moved;   /* By a copy or a fill; on a simulated GPU, by a kernel too. */
  uint64_t instructions;  /* On a simulated GPU. */
  uint64_t sends;         /* On a simulated GPU. */
  uint64_t variant;       /* 1 if the kernel ran as a variant, compiled for facts about this launch. */
} cruller_counters;

/* `size` is sizeof *counters, so that later versions can add fields. Returns CL_PROFILING_INFO_NOT_AVAILABLE until the
 * command is complete. */
cl_int cruller_get_counters(cl_event event, cruller_counters* counters, size_t size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
