#include "cuda/launcher.h"

namespace cruller::cuda {

Launcher::~Launcher() {
  if (executable_) driver().cuGraphExecDestroy(executable_);
  if (graph_) driver().cuGraphDestroy(graph_);
}

void Launcher::start(const CUDA_KERNEL_NODE_PARAMS& grid, CUstream stream, bool may_overlap) const {
  const auto& [blocks, block, shared_size] = grid.shape;
  const CUlaunchAttribute overlap{CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, {1}};
  const CUlaunchConfig config{grid.shape, stream, &overlap, 1};
  check(may_overlap && driver().cuLaunchKernelEx
            ? driver().cuLaunchKernelEx(&config, function, grid.kernelParams, nullptr)
            : driver().cuLaunchKernel(function, blocks[0], blocks[1], blocks[2], block[0], block[1], block[2],
                                      shared_size, stream, grid.kernelParams, nullptr),
        "start a kernel");
}

bool Launcher::start_by_graph(const CUDA_KERNEL_NODE_PARAMS& grid, CUstream stream) {
  constexpr unsigned steady_use = 32;
  const Driver& cuda = driver();
  if (!owner_) {
    if (++requests_ != steady_use || !cuda.cuGraphInstantiateWithFlags) return false;
    if (cuda.cuGraphCreate(&graph_, 0) != 0 || cuda.cuGraphAddKernelNode(&node_, graph_, nullptr, 0, &grid) != 0 ||
        cuda.cuGraphInstantiateWithFlags(&executable_, graph_, 0) != 0)
      return false;
    owner_ = stream;
  }
  if (owner_ != stream) return false;
  // The change does not reach the launches that are already queued.
  check(cuda.cuGraphExecKernelNodeSetParams(executable_, node_, &grid), "start a kernel");
  check(cuda.cuGraphLaunch(executable_, stream), "start a kernel");
  return true;
}

}  // namespace cruller::cuda
