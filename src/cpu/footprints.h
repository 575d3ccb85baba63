// Libraries make a new buffer for each result, which the next kernel fills. It reuses old memory, and only what that
// kernel leaves alone has to be cleared.
#pragma once

#include <mutex>

#include "runtime/command.h"

namespace cruller::cpu {

/// What the launches of one variant write, as its footprint kernel (common/cpu_abi.h) shows.
class Footprints {
 public:
  /// If all that the launch only writes is new, and such a launch has been seen before, clears what it will not write.
  /// The first time, that takes a call of `mark`, which runs the footprint kernel. Any thread may call it.
  void clear_around(const cruller::Launch& launch, const KernelInfo& footprint, const std::function<void()>& mark);

 private:
  struct Footprint {
    std::string launch;                        ///< All that it depends on.
    std::vector<std::vector<ByteRange>> gaps;  ///< For each buffer, once it has been measured.
  };

  std::mutex mutex_;  ///< Nobody waits for it.
  std::vector<Footprint> footprints_;
};

}  // namespace cruller::cpu
