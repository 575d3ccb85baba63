#pragma once

#include <vector>

#include "cpu/loader.h"
#include "runtime/device.h"

namespace cruller::cpu {

/// Runs each command at once, on the calling thread and, if it is worth it, the pool's.
class CpuStream : public Stream {
 public:
  bool is_synchronous() const override { return true; }
  void launch(const cruller::Launch& launch, Counters& counters) override;

 private:
  /// Runs one of the module's kernels on the launch's range and arguments. Returns how many threads took part.
  unsigned run(const cruller::Launch& launch, uint32_t kernel_index);
  /// The argument block with its bindings, followed by the views of its images.
  const std::byte* bind(const cruller::Launch& launch);

  Arena args_;
  std::vector<Arena> workspaces_;  ///< Local memory and then scratch memory, for each seat of the pool.
  HostMemory printf_buffer_;
};

}  // namespace cruller::cpu
