#include "cuda/replay_graphs.h"

#include <cstring>
#include <utility>

namespace cruller::cuda {

ReplayGraphs::~ReplayGraphs() {
  const Current current(card_.context());
  for (Run& run : runs_) discard(run);
}

void ReplayGraphs::discard(Run& run) {
  if (run.executable) driver().cuGraphExecDestroy(std::exchange(run.executable, nullptr));
  if (run.graph) driver().cuGraphDestroy(std::exchange(run.graph, nullptr));
}

void ReplayGraphs::add(const Ref<Module>& module, const Launcher& launcher, const CUDA_KERNEL_NODE_PARAMS& grid,
                       std::span<const uint32_t> sizes) {
  if (run_ == runs_.size()) runs_.emplace_back();
  Run& run = runs_[run_];
  if (added_ == run.nodes.size()) run.nodes.emplace_back();
  Node& node = run.nodes[added_];
  if (node.launcher != &launcher) {
    discard(run);
    node.parameters.resize(sizes.size());
    node.module = module;
    node.launcher = &launcher;
  }
  node.has_changed |= std::memcmp(&node.shape, &grid.shape, sizeof grid.shape) != 0;
  node.shape = grid.shape;
  for (size_t i = 0; i < sizes.size(); ++i) {
    const std::string_view bytes(static_cast<const char*>(grid.kernelParams[i]), sizes[i]);
    if (node.parameters[i] == bytes) continue;
    node.has_changed = true;
    node.parameters[i] = bytes;
  }
  ++added_;
}

CUDA_KERNEL_NODE_PARAMS ReplayGraphs::describe(Node& node) {
  pointers_.clear();
  for (std::string& bytes : node.parameters) pointers_.push_back(bytes.data());
  return {node.launcher->function, node.shape, pointers_.data()};
}

bool ReplayGraphs::build(Run& run) {
  const Driver& cuda = driver();
  discard(run);
  if (cuda.cuGraphCreate(&run.graph, 0) != 0) return false;
  const CUgraphNode* before = nullptr;
  for (Node& node : run.nodes) {
    const CUDA_KERNEL_NODE_PARAMS grid = describe(node);
    if (cuda.cuGraphAddKernelNode(&node.handle, run.graph, before, before ? 1 : 0, &grid) != 0) return false;
    node.has_changed = false;
    before = &node.handle;
  }
  return cuda.cuGraphInstantiateWithFlags(&run.executable, run.graph, 0) == 0;
}

void ReplayGraphs::start(CUstream stream) {
  if (added_ == 0) return;
  Run& run = runs_[run_++];
  if (added_ < run.nodes.size()) discard(run);
  run.nodes.resize(std::exchange(added_, 0));
  if (!run.executable && !build(run)) {
    for (Node& node : run.nodes) node.launcher->start(describe(node), stream, false);
    return;
  }
  for (Node& node : run.nodes) {
    if (!node.has_changed) continue;
    // The change does not reach the replays that are already queued.
    const CUDA_KERNEL_NODE_PARAMS grid = describe(node);
    check(driver().cuGraphExecKernelNodeSetParams(run.executable, node.handle, &grid), "update a command buffer");
    node.has_changed = false;
  }
  check(driver().cuGraphLaunch(run.executable, stream), "replay a command buffer");
}

}  // namespace cruller::cuda
