// The part of NVIDIA's driver API that the device uses, declared here so that no toolkit is needed to build. The names
// and numbers are those of the CUDA Driver API's reference manual.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cruller::cuda {

using CUresult = int;
using CUdevice = int;
using CUdeviceptr = uint64_t;
using CUcontext = struct CUctx_st*;
using CUstream = struct CUstream_st*;
using CUmodule = struct CUmod_st*;
using CUfunction = struct CUfunc_st*;
using CUlinkState = struct CUlinkState_st*;

inline constexpr CUresult CUDA_ERROR_OUT_OF_MEMORY = 2;
inline constexpr unsigned CU_STREAM_NON_BLOCKING = 1;
inline constexpr int CU_JIT_INPUT_PTX = 1, CU_JIT_ERROR_LOG_BUFFER = 5, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6;

inline constexpr int CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
                     CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
                     CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76;
inline constexpr unsigned CU_MEMORYTYPE_HOST = 1, CU_MEMORYTYPE_DEVICE = 2;

struct CUDA_MEMCPY2D {
  struct Side {
    size_t XInBytes = 0, Y = 0;
    unsigned MemoryType = 0;
    void* Host = nullptr;
    CUdeviceptr Device = 0;
    void* Array = nullptr;
    size_t Pitch = 0;
  } src, dst;
  size_t WidthInBytes = 0, Height = 0;
};

// F(name, the suffix of its symbol, parameters)
#define CRULLER_CUDA_FUNCTIONS(F)                                                                                    \
  F(cuInit, , (unsigned flags))                                                                                      \
  F(cuGetErrorString, , (CUresult, const char** text))                                                               \
  F(cuDriverGetVersion, , (int* version))                                                                            \
  F(cuDeviceGetCount, , (int* count))                                                                                \
  F(cuDeviceGet, , (CUdevice*, int ordinal))                                                                         \
  F(cuDeviceGetName, , (char* name, int size, CUdevice))                                                             \
  F(cuDeviceGetAttribute, , (int* value, int attribute, CUdevice))                                                   \
  F(cuDeviceTotalMem, _v2, (size_t* size, CUdevice))                                                                 \
  F(cuDevicePrimaryCtxRetain, , (CUcontext*, CUdevice))                                                              \
  F(cuCtxPushCurrent, _v2, (CUcontext))                                                                              \
  F(cuCtxPopCurrent, _v2, (CUcontext*))                                                                              \
  F(cuMemAlloc, _v2, (CUdeviceptr*, size_t size))                                                                    \
  F(cuMemFree, _v2, (CUdeviceptr))                                                                                   \
  F(cuMemcpyHtoDAsync, _v2, (CUdeviceptr to, const void* from, size_t size, CUstream))                               \
  F(cuMemcpyDtoHAsync, _v2, (void* to, CUdeviceptr from, size_t size, CUstream))                                     \
  F(cuMemcpyDtoDAsync, _v2, (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream))                               \
  F(cuMemcpy2DAsync, _v2, (const CUDA_MEMCPY2D*, CUstream))                                                          \
  F(cuMemsetD8Async, , (CUdeviceptr to, uint8_t value, size_t count, CUstream))                                      \
  F(cuMemsetD16Async, , (CUdeviceptr to, uint16_t value, size_t count, CUstream))                                    \
  F(cuMemsetD32Async, , (CUdeviceptr to, uint32_t value, size_t count, CUstream))                                    \
  F(cuStreamCreate, , (CUstream*, unsigned flags))                                                                   \
  F(cuStreamDestroy, _v2, (CUstream))                                                                                \
  F(cuStreamSynchronize, , (CUstream))                                                                               \
  F(cuLinkCreate, _v2, (unsigned count, int* options, void** values, CUlinkState*))                                  \
  F(cuLinkAddData, _v2,                                                                                              \
    (CUlinkState, int type, void* data, size_t size, const char* name, unsigned count, int* options, void** values)) \
  F(cuLinkComplete, , (CUlinkState, void** cubin, size_t* size))                                                     \
  F(cuLinkDestroy, , (CUlinkState))                                                                                  \
  F(cuModuleLoadData, , (CUmodule*, const void* image))                                                              \
  F(cuModuleUnload, , (CUmodule))                                                                                    \
  F(cuModuleGetFunction, , (CUfunction*, CUmodule, const char* name))                                                \
  F(cuLaunchKernel, ,                                                                                                \
    (CUfunction, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,              \
     unsigned block_z, unsigned shared_size, CUstream, void** parameters, void** extra))

struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CRULLER_CUDA_MEMBER(name, suffix, parameters) CUresult(*name) parameters;
  CRULLER_CUDA_FUNCTIONS(CRULLER_CUDA_MEMBER)
#undef CRULLER_CUDA_MEMBER
};

/// Loads and starts libcuda.so.1 on the first call. Throws Error if it cannot.
const Driver& driver();

/// Throws ClError, which says what was being done and the driver's reason, unless `result` is success.
void check(CUresult result, const char* doing);

/// Makes a context the thread's own for a while. The host may use CUDA too, so its context is put back.
class Current {
 public:
  explicit Current(CUcontext context) : is_pushed_(driver().cuCtxPushCurrent(context) == 0) {}
  Current(const Current&) = delete;
  ~Current() {
    if (CUcontext popped = nullptr; is_pushed_) driver().cuCtxPopCurrent(&popped);
  }

 private:
  bool is_pushed_;
};

}  // namespace cruller::cuda
