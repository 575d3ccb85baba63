// A libcuda.so.1 whose device memory is the host's, and whose kernels are recorded, not run.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/ptx_abi.h"
#include "cuda/driver.h"

namespace cruller::test {

struct StandIn {
  enum class Way { plain, overlapped, graph };
  struct Start {
    std::string entry;
    cuda::GridShape shape{};
    ptx::Launch launch{};
    int last_argument = 0;  ///< Its first four bytes.
    Way way = Way::plain;
  };
  std::vector<Start> starts;
  std::vector<std::pair<cuda::CUDA_RESOURCE_DESC, cuda::CUDA_TEXTURE_DESC>> textures;
  std::vector<std::vector<char>> pinned;
  size_t launch_parameter = 0;  ///< How many parameters the kernel has of its own.
  int allocations = 0;          ///< Of memory, textures and graphs, that have not been freed.
  int assemblies = 0;
  struct {
    int made = 0, changed = 0, started = 0;
  } graphs;
  bool refuses_graphs = false;
  bool is_strict_on_pitches = false;  ///< It takes only those that cuMemAllocPitch might choose.
  int driver_version = 12040;
  int next_fault = 0;    ///< What the next wait for a stream returns.
  int next_refusal = 0;  ///< What the next launch returns.
};

StandIn& stand_in();

}  // namespace cruller::test
