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
using CUgraph = struct CUgraph_st*;
using CUgraphNode = struct CUgraphNode_st*;
using CUgraphExec = struct CUgraphExec_st*;
using CUtexObject = uint64_t;
using CUlinkState = struct CUlinkState_st*;

inline constexpr CUresult CUDA_ERROR_INVALID_VALUE = 1, CUDA_ERROR_OUT_OF_MEMORY = 2;
inline constexpr unsigned CU_STREAM_NON_BLOCKING = 1;
inline constexpr int CU_JIT_INPUT_PTX = 1, CU_JIT_ERROR_LOG_BUFFER = 5, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6;

inline constexpr int CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
                     CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT = 14, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
                     CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT = 51,
                     CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH = 72,
                     CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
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

inline constexpr unsigned CU_AD_FORMAT_UNSIGNED_INT8 = 1, CU_AD_FORMAT_UNSIGNED_INT16 = 2,
                          CU_AD_FORMAT_UNSIGNED_INT32 = 3, CU_AD_FORMAT_SIGNED_INT8 = 8, CU_AD_FORMAT_SIGNED_INT16 = 9,
                          CU_AD_FORMAT_SIGNED_INT32 = 10, CU_AD_FORMAT_HALF = 0x10, CU_AD_FORMAT_FLOAT = 0x20;
inline constexpr unsigned CU_TR_ADDRESS_MODE_WRAP = 0, CU_TR_ADDRESS_MODE_CLAMP = 1, CU_TR_ADDRESS_MODE_MIRROR = 2,
                          CU_TR_ADDRESS_MODE_BORDER = 3;
inline constexpr unsigned CU_TR_FILTER_MODE_POINT = 0, CU_TR_FILTER_MODE_LINEAR = 1;
inline constexpr unsigned CU_TRSF_READ_AS_INTEGER = 1, CU_TRSF_NORMALIZED_COORDINATES = 2;
inline constexpr unsigned CU_RESOURCE_TYPE_PITCH2D = 3;

/// With only the `pitch2D` member of its union.
struct CUDA_RESOURCE_DESC {
  unsigned resType = CU_RESOURCE_TYPE_PITCH2D;
  CUdeviceptr devPtr;
  unsigned format, numChannels;
  size_t width, height, pitchInBytes;
  int reserved[22] = {};
  unsigned flags = 0;
};
static_assert(sizeof(CUDA_RESOURCE_DESC) == 144);

struct CUDA_TEXTURE_DESC {
  unsigned addressMode[3] = {}, filterMode = 0, flags = 0;
  int others[21] = {};  ///< Anisotropy, mipmaps, the border's colour, and reserved.
};
static_assert(sizeof(CUDA_TEXTURE_DESC) == 104);

/// The run of members that the next two have in common.
struct GridShape {
  unsigned gridDim[3], blockDim[3], sharedMemBytes;
};

struct CUDA_KERNEL_NODE_PARAMS {
  CUfunction func;
  GridShape shape;
  void** kernelParams;
  void** extra = nullptr;
};

inline constexpr unsigned CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION = 6;
struct CUlaunchAttribute {
  unsigned id;
  alignas(8) int value[16];
};
struct CUlaunchConfig {
  GridShape shape;
  CUstream hStream;
  const CUlaunchAttribute* attrs;
  unsigned numAttrs;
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
  F(cuMemHostAlloc, , (void**, size_t size, unsigned flags))                                                         \
  F(cuTexObjectCreate, , (CUtexObject*, const CUDA_RESOURCE_DESC*, const CUDA_TEXTURE_DESC*, const void* view))      \
  F(cuTexObjectDestroy, , (CUtexObject))                                                                             \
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

// These are null in a driver that is too old for them. One that has the fifth has the other calls for graphs.
#define CRULLER_CUDA_OPTIONAL_FUNCTIONS(F)                                                           \
  F(cuGraphCreate, , (CUgraph*, unsigned flags))                                                     \
  F(cuGraphDestroy, , (CUgraph))                                                                     \
  F(cuGraphAddKernelNode, ,                                                                          \
    (CUgraphNode*, CUgraph, const CUgraphNode* after, size_t count, const CUDA_KERNEL_NODE_PARAMS*)) \
  F(cuGraphExecKernelNodeSetParams, , (CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS*))    \
  F(cuGraphInstantiateWithFlags, , (CUgraphExec*, CUgraph, uint64_t flags))                          \
  F(cuGraphLaunch, , (CUgraphExec, CUstream))                                                        \
  F(cuGraphExecDestroy, , (CUgraphExec))                                                             \
  F(cuLaunchKernelEx, , (const CUlaunchConfig*, CUfunction, void** parameters, void** extra))

struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CRULLER_CUDA_MEMBER(name, suffix, parameters) CUresult(*name) parameters;
  CRULLER_CUDA_FUNCTIONS(CRULLER_CUDA_MEMBER)
  CRULLER_CUDA_OPTIONAL_FUNCTIONS(CRULLER_CUDA_MEMBER)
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
