#pragma once

#include <vector>

#include "runtime/device.h"

namespace cruller {

/// Brackets the processor's use of dma-bufs that the host has not acquired, as Beignet's imports never are.
class DmaBufAccess {
 public:
  DmaBufAccess(const Memory& memory, bool writes) { add(&memory, writes); }
  DmaBufAccess(const Command& command, const Device& device);
  DmaBufAccess(const DmaBufAccess&) = delete;
  DmaBufAccess& operator=(const DmaBufAccess&) = delete;
  ~DmaBufAccess();

 private:
  struct Started {
    int descriptor;
    bool writes;
  };

  void add(const Memory* memory, bool writes);

  std::vector<Started> started_;
};

}  // namespace cruller
