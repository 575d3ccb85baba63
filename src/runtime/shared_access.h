#pragma once

#include <vector>

#include "runtime/device.h"

namespace cruller {

/// Brackets a command's use of memory that others share. It brings a copy of a GL object up to date, and synchronises
/// the processor's use of a dma-buf that the host has not acquired, as Beignet's imports never are.
class SharedAccess {
 public:
  SharedAccess(const Memory& memory, Use use) { add(&memory, use); }
  SharedAccess(const Command& command, const Device& device);
  SharedAccess(const SharedAccess&) = delete;
  SharedAccess& operator=(const SharedAccess&) = delete;
  ~SharedAccess();

  /// Whether a launch has any memory that needs this.
  static bool is_needed(const Launch& launch);

 private:
  struct Started {
    int descriptor;
    bool writes;
  };

  void add(const Memory* memory, Use use, bool by_processor = true);

  std::vector<Started> started_;
};

}  // namespace cruller
