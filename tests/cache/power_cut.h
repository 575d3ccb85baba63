#pragma once

#include <cstdint>

namespace cruller::test {

/// While it lives, SQLite writes through a disk that loses its power after `steps` writes, syncs and deletions, and
/// fails all that follow. When it ends, each 512-byte sector that was not synced is kept, lost or garbled at random.
class PowerCut {
 public:
  PowerCut(int steps, uint32_t seed);
  ~PowerCut();

  /// Whether the power has gone yet.
  static bool happened();
};

}  // namespace cruller::test
