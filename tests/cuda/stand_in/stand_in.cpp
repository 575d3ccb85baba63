#include "stand_in.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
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
constexpr int texture_alignment = 512, pitch_alignment = 32;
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

using Start = cruller::test::StandIn::Start;
using Way = cruller::test::StandIn::Way;

Start describe(const CUDA_KERNEL_NODE_PARAMS& node) {
  return {reinterpret_cast<const char*>(node.func), node.shape,
          *static_cast<cruller::ptx::Launch*>(node.kernelParams[stand_in().launch_parameter]),
          *static_cast<int*>(node.kernelParams[stand_in().launch_parameter - 1])};
}

CUresult start(Start grid, Way way) {
  const auto& [blocks, block, shared_size] = grid.shape;
  if (std::max(blocks[1], blocks[2]) > 65535 || block[0] * block[1] * block[2] > 1024 || block[2] > 64 ||
      shared_size > 48 << 10)
    return invalid_value;
  if (const int refusal = std::exchange(stand_in().next_refusal, 0)) return refusal;
  grid.way = way;
  return in_context([&] { stand_in().starts.push_back(grid); });
}

}  // namespace

struct cruller::cuda::CUgraphNode_st {
  size_t index;
  Start start;
};
struct cruller::cuda::CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
};
struct cruller::cuda::CUgraphExec_st {
  std::vector<Start> starts;
};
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
  const std::map<int, int> answers = {{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
                                      {CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, texture_alignment},
                                      {CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT, pitch_alignment},
                                      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH, 1 << 20}};
  return *value = answers.contains(attribute) ? answers.at(attribute) : 6, 0;
}
CUresult cuDeviceTotalMem_v2(size_t* size, CUdevice) { return *size = size_t{1} << 30, 0; }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  return *context = reinterpret_cast<CUcontext>(&stand_in()), 0;
}
CUresult cuCtxPushCurrent_v2(CUcontext) { return ++contexts_pushed, 0; }
CUresult cuCtxPopCurrent_v2(CUcontext*) { return --contexts_pushed, 0; }

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t size) {
  return in_context([&] {
    *address = reinterpret_cast<CUdeviceptr>(
        std::memset(std::aligned_alloc(texture_alignment, size + -size % texture_alignment), 0xdd, size));
    ++stand_in().allocations;
  });
}
CUresult cuMemFree_v2(CUdeviceptr address) {
  return in_context([&] {
    std::free(bytes_at(address));
    --stand_in().allocations;
  });
}
CUresult cuMemHostAlloc(void** memory, size_t size, unsigned) {
  return in_context([&] { *memory = stand_in().pinned.emplace_back(size).data(); });
}
CUresult cuTexObjectCreate(CUtexObject* object, const CUDA_RESOURCE_DESC* resource, const CUDA_TEXTURE_DESC* sampling,
                           const void*) {
  if (resource->devPtr % texture_alignment != 0 || resource->pitchInBytes % pitch_alignment != 0) return invalid_value;
  return in_context([&] {
    stand_in().textures.emplace_back(*resource, *sampling);
    *object = stand_in().textures.size();
    ++stand_in().allocations;
  });
}
CUresult cuTexObjectDestroy(CUtexObject) {
  return in_context([] { --stand_in().allocations; });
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
  if (stand_in().is_strict_on_pitches && (box->src.Pitch | box->dst.Pitch) % texture_alignment != 0)
    return invalid_value;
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
  return start(describe({function, {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_size}, parameters}),
               Way::plain);
}
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters, void**) {
  return start(describe({function, config->shape, parameters}), Way::overlapped);
}

CUresult cuGraphCreate(CUgraph* graph, unsigned) { return *graph = new CUgraph_st, ++stand_in().allocations, 0; }
CUresult cuGraphDestroy(CUgraph graph) { return delete graph, --stand_in().allocations, 0; }
// Nodes that are not one chain would run in any order.
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* grid) {
  if (graph->nodes.empty() ? count != 0 : count != 1 || *after != &graph->nodes.back()) return invalid_value;
  return in_context([&] { *node = &graph->nodes.emplace_back(CUgraphNode_st{graph->nodes.size(), describe(*grid)}); });
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, uint64_t) {
  if (stand_in().refuses_graphs) return invalid_value;
  return in_context([&] {
    *executable = new CUgraphExec_st;
    for (const CUgraphNode_st& node : graph->nodes) (*executable)->starts.push_back(node.start);
    ++stand_in().allocations;
    ++stand_in().graphs.made;
  });
}
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec graph, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* grid) {
  return in_context([&] { graph->starts.at(node->index) = describe(*grid), ++stand_in().graphs.changed; });
}
CUresult cuGraphLaunch(CUgraphExec graph, CUstream) {
  ++stand_in().graphs.started;
  for (const Start& grid : graph->starts) {
    if (const CUresult result = start(grid, Way::graph)) return result;
  }
  return 0;
}
CUresult cuGraphExecDestroy(CUgraphExec graph) {
  return in_context([&] { delete graph, --stand_in().allocations; });
}
}
