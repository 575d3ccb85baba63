#pragma once

#include <mutex>
#include <span>

#include "cuda/card.h"
#include "cuda/launcher.h"
#include "runtime/command.h"

namespace cruller::cuda {

/// A command buffer's launches as CUDA graphs: one for each run of them between copies, fills and waits. A replay
/// describes its grids afresh, and the driver hears only of those that differ from the last replay's, so neither an
/// update nor another queue makes a graph stale. Calls need the context to be current, and `mutex` to be held.
class ReplayGraphs : public ReplayState {
 public:
  explicit ReplayGraphs(const Card& card) : card_(card) {}
  ~ReplayGraphs() override;

  std::mutex mutex;

  void rewind() { run_ = added_ = 0; }
  /// `sizes` are those of the grid's parameters, which are copied.
  void add(const Ref<Module>& module, const Launcher& launcher, const CUDA_KERNEL_NODE_PARAMS& grid,
           std::span<const uint32_t> sizes);
  /// Starts the grids that were added since the last call, one after another.
  void start(CUstream stream);

 private:
  struct Node {
    Ref<Module> module;  ///< Holds the function.
    const Launcher* launcher = nullptr;
    GridShape shape{};
    std::vector<std::string> parameters;
    bool has_changed = false;
    CUgraphNode handle = nullptr;
  };
  struct Run {
    std::vector<Node> nodes;
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
  };

  CUDA_KERNEL_NODE_PARAMS describe(Node& node);
  bool build(Run& run);
  static void discard(Run& run);

  const Card& card_;
  std::vector<Run> runs_;
  size_t run_ = 0;
  size_t added_ = 0;
  std::vector<void*> pointers_;  ///< For the node that was described last.
};

}  // namespace cruller::cuda
