#include "stand_in.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <utility>

#include "cuda/driver.h"

using namespace cruller::cuda;
using cruller::test::stand_in;

cruller::test::StandIn& cruller::test::stand_in() {
  static StandIn state;
  return state;
}

namespace {

constexpr CUresult invalid_value = 1, invalid_context = 201, not_found = 500;
thread_local int contexts_pushed = 0;

char* bytes_at(CUdeviceptr address) { return reinterpret_cast<char*>(address); }
char* bytes_at(const CUDA_MEMCPY2D::Side& side) {
  return side.MemoryType == CU_MEMORYTYPE_HOST ? static_cast<char*>(side.Host) : bytes_at(side.Device);
}

template <class Work>
CUresult in_context(const Work& work) {
  if (contexts_pushed == 0) return invalid_context;
  work();
  return 0;
}

template <class T>
CUresult set_each(CUdeviceptr to, T value, size_t count) {
  return to % sizeof value != 0 ? invalid_value
                                : in_context([&] { std::fill_n(reinterpret_cast<T*>(to), count, value); });
}

}  // namespace

struct cruller::cuda::CUlinkState_st {
  std::string text;
};
struct cruller::cuda::CUmod_st {
  std::string text;
  std::set<std::string> names;
};

extern "C" {
CUresult cuInit(unsigned) { return 0; }
CUresult cuGetErrorString(CUresult result, const char** text) {
  *text = result == 700 ? "an illegal memory access was encountered" : "the stand-in refuses";
  return 0;
}
CUresult cuDriverGetVersion(int* version) { return *version = stand_in().driver_version, 0; }
CUresult cuDeviceGetCount(int* count) { return *count = 1, 0; }
CUresult cuDeviceGet(CUdevice* device, int) { return *device = 0, 0; }
CUresult cuDeviceGetName(char* name, int size, CUdevice) { return std::snprintf(name, size, "Stand-in") < 0; }
CUresult cuDeviceGetAttribute(int* value, int attribute, CUdevice) {
  return *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 8 : 6, 0;
}
CUresult cuDeviceTotalMem_v2(size_t* size, CUdevice) { return *size = size_t{1} << 30, 0; }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  return *context = reinterpret_cast<CUcontext>(&stand_in()), 0;
}
CUresult cuCtxPushCurrent_v2(CUcontext) { return ++contexts_pushed, 0; }
CUresult cuCtxPopCurrent_v2(CUcontext*) { return --contexts_pushed, 0; }

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t size) {
  return in_context([&] {
    *address = reinterpret_cast<CUdeviceptr>(std::memset(std::malloc(size), 0xdd, size));
    ++stand_in().allocations;
  });
}
CUresult cuMemFree_v2(CUdeviceptr address) {
  return in_context([&] {
    std::free(bytes_at(address));
    --stand_in().allocations;
  });
}
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t size, CUstream) {
  return in_context([&] { std::memcpy(bytes_at(to), from, size); });
}
CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t size, CUstream) {
  return in_context([&] { std::memcpy(to, bytes_at(from), size); });
}
CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream) {
  return in_context([&] { std::memcpy(bytes_at(to), bytes_at(from), size); });
}
CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D* box, CUstream) {
  if (box->WidthInBytes > std::min(box->src.Pitch, box->dst.Pitch)) return invalid_value;
  return in_context([&] {
    for (size_t y = 0; y < box->Height; ++y)
      std::memcpy(bytes_at(box->dst) + y * box->dst.Pitch, bytes_at(box->src) + y * box->src.Pitch, box->WidthInBytes);
  });
}
CUresult cuMemsetD8Async(CUdeviceptr to, uint8_t value, size_t count, CUstream) { return set_each(to, value, count); }
CUresult cuMemsetD16Async(CUdeviceptr to, uint16_t value, size_t count, CUstream) { return set_each(to, value, count); }
CUresult cuMemsetD32Async(CUdeviceptr to, uint32_t value, size_t count, CUstream) { return set_each(to, value, count); }

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return in_context([&] { *stream = reinterpret_cast<CUstream>(&stand_in()); });
}
CUresult cuStreamDestroy_v2(CUstream) { return 0; }
CUresult cuStreamSynchronize(CUstream stream) { return stream ? std::exchange(stand_in().next_fault, 0) : 0; }

CUresult cuLinkCreate_v2(unsigned, int*, void**, CUlinkState* state) {
  return in_context([&] { *state = new CUlinkState_st; });
}
CUresult cuLinkAddData_v2(CUlinkState state, int, void* data, size_t size, const char*, unsigned, int*, void**) {
  state->text.assign(static_cast<char*>(data), size);
  return ++stand_in().assemblies, 0;
}
CUresult cuLinkComplete(CUlinkState state, void** cubin, size_t* size) {
  return *cubin = state->text.data(), *size = state->text.size(), 0;
}
CUresult cuLinkDestroy(CUlinkState state) { return delete state, 0; }
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return in_context([&] { *module = new CUmod_st{static_cast<const char*>(image), {}}; });
}
CUresult cuModuleUnload(CUmodule module) { return delete module, 0; }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  *function = reinterpret_cast<CUfunction>(const_cast<char*>(module->names.insert(name).first->c_str()));
  return module->text.find(std::string(".entry ") + name + "(") == std::string::npos ? not_found : 0;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_size, CUstream, void** parameters, void**) {
  if (std::max(grid_y, grid_z) > 65535 || block_x * block_y * block_z > 1024 || block_z > 64 || shared_size > 48 << 10)
    return invalid_value;
  return in_context([&] {
    stand_in().starts.push_back({reinterpret_cast<const char*>(function),
                                 {grid_x, grid_y, grid_z},
                                 {block_x, block_y, block_z},
                                 *static_cast<cruller::ptx::Launch*>(parameters[stand_in().launch_parameter])});
  });
}
}
