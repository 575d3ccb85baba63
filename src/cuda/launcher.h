#pragma once

#include <atomic>

#include "cuda/driver.h"

namespace cruller::cuda {

/// Starts the grids of one function. Its calls, and its destructor, need the context to be current.
class Launcher {
 public:
  Launcher() = default;
  Launcher(const Launcher&) = delete;
  ~Launcher();

  CUfunction function = nullptr;

  /// With `may_overlap`, its blocks are placed while the grid ahead drains.
  void start(const CUDA_KERNEL_NODE_PARAMS& grid, CUstream stream, bool may_overlap) const;
  /// Through a graph of one node, which takes the host half as long, and the card less time to begin. Making the graph
  /// takes a hundred launches' time, so only a function in steady use gets one, for one stream. False if it has none.
  bool start_by_graph(const CUDA_KERNEL_NODE_PARAMS& grid, CUstream stream);

 private:
  std::atomic<unsigned> requests_ = 0;
  std::atomic<CUstream> owner_ = nullptr;
  CUgraph graph_ = nullptr;
  CUgraphNode node_ = nullptr;
  CUgraphExec executable_ = nullptr;
};

}  // namespace cruller::cuda
