/* The calls that Beignet added to OpenCL, so that programs written for it build and link unchanged. Each can also be
 * had by name from clGetExtensionFunctionAddressForPlatform. docs/beignet.md says how they differ. */
#ifndef CRULLER_CL_INTEL_H
#define CRULLER_CL_INTEL_H

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Beignet had only GPUs, so its programs ask for one. This mark lets the CPU device answer when there is none. */
#ifndef CRULLER_STRICT_DEVICE_TYPES
extern char cruller_cpu_stands_in;
__attribute__((weak)) char cruller_cpu_stands_in;
#endif

/* A flag for clCreateBuffer. Any buffer can be pinned, so it changes nothing. */
#define CL_MEM_PINNABLE (1 << 10)

/* One plane of a buffer that libva has named with GEM's flink. */
typedef struct _cl_libva_image {
  unsigned int bo_name;
  uint32_t offset;
  uint32_t width;
  uint32_t height;
  cl_image_format fmt;
  uint32_t row_pitch;
  uint32_t reserved[8];
} cl_libva_image;

/* The descriptor, of a dma-buf or any file that can be mapped, stays the caller's to close. */
typedef struct _cl_import_buffer_info_intel {
  int fd;
  int size;
} cl_import_buffer_info_intel;

typedef struct _cl_import_image_info_intel {
  int fd;
  int size;
  cl_mem_object_type type; /* CL_MEM_OBJECT_IMAGE2D */
  cl_image_format fmt;
  uint32_t offset;
  uint32_t width;
  uint32_t height;
  uint32_t row_pitch;
} cl_import_image_info_intel;

/* Declares a call, and NAME_fn as the type of a pointer to it. */
#define CRULLER_INTEL_CALL(result, name, parameters)             \
  __attribute__((visibility("default"))) result name parameters; \
  typedef result(*name##_fn) parameters /* NOLINT(bugprone-macro-parentheses) */

/* How many objects the host has not released. CRULLER_LOG=api lists their kinds. */
CRULLER_INTEL_CALL(cl_int, clReportUnfreedIntel, (void));

/* Each waits for the commands that can run, and maps the whole of a buffer or image to read and write. */
CRULLER_INTEL_CALL(void*, clMapBufferIntel, (cl_mem object, cl_int* code));
CRULLER_INTEL_CALL(void*, clMapBufferGTTIntel, (cl_mem object, cl_int* code));
CRULLER_INTEL_CALL(void*, clIntelMapBuffer, (cl_mem object, cl_int* code));
CRULLER_INTEL_CALL(cl_int, clUnmapBufferIntel, (cl_mem object));
CRULLER_INTEL_CALL(cl_int, clUnmapBufferGTTIntel, (cl_mem object));
CRULLER_INTEL_CALL(cl_int, clIntelUnmapBuffer, (cl_mem object));

/* Lock the object's pages in memory, and let them go. */
CRULLER_INTEL_CALL(cl_int, clPinBufferIntel, (cl_mem object));
CRULLER_INTEL_CALL(cl_int, clUnpinBufferIntel, (cl_mem object));

/* 7, 75, 8 or 9; 0 for the CPU device. */
CRULLER_INTEL_CALL(cl_int, clGetGenVersionIntel, (cl_device_id device, cl_int* version));

/* From a file of LLVM bitcode or assembly for spir64. It must then be built. */
CRULLER_INTEL_CALL(cl_program, clCreateProgramWithLLVMIntel,
                   (cl_context context, cl_uint count, const cl_device_id* devices, const char* path, cl_int* code));

CRULLER_INTEL_CALL(cl_mem, clCreateBufferFromLibvaIntel, (cl_context context, unsigned int bo_name, cl_int* code));
CRULLER_INTEL_CALL(cl_mem, clCreateImageFromLibvaIntel, (cl_context context, const cl_libva_image* info, cl_int* code));
CRULLER_INTEL_CALL(cl_mem, clCreateBufferFromFdINTEL,
                   (cl_context context, const cl_import_buffer_info_intel* info, cl_int* code));
__attribute__((visibility("default"))) cl_mem clCreateImageFromFdINTEL(cl_context context,
                                                                       const cl_import_image_info_intel* info,
                                                                       cl_int* code);
/* ffmpeg's configure takes this type to mean that the driver is Beignet, and ffmpeg then accepts no other for VA-API
 * frames. So Cruller's OpenCL.pc hides it. */
#ifndef CRULLER_DROP_IN
typedef cl_mem (*clCreateImageFromFdINTEL_fn)(cl_context context, const cl_import_image_info_intel* info, cl_int* code);
#endif
/* A new descriptor, the caller's to close, that shares the object's bytes. */
CRULLER_INTEL_CALL(cl_int, clGetMemObjectFdIntel, (cl_context context, cl_mem object, int* descriptor));

#undef CRULLER_INTEL_CALL

#ifdef __cplusplus
}
#endif

#endif
