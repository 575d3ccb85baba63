#pragma once

#include <algorithm>

#include "common/cpu_abi.h"
#include "runtime/arithmetic.h"

namespace cruller::cpu {

/// A launch's work-items as a grid of tiles, each the least that one thread may run, numbered with x fastest.
class Tiling {
 public:
  Tiling(const Size3& global, const Size3& tile)
      : global_(global),
        tile_(tile),
        grid_{divide_up(global[0], tile[0]), divide_up(global[1], tile[1]), divide_up(global[2], tile[2])} {}

  size_t count() const { return grid_[0] * grid_[1] * grid_[2]; }
  size_t row() const { return grid_[0]; }

  /// Calls `run(span)` for the few boxes that make up the tiles from `begin` to `end`.
  template <class Run>
  void cover(size_t begin, size_t end, const Run& run) const {
    if (begin == 0 && end == count()) return run(Span{{}, global_});
    const size_t slice = grid_[0] * grid_[1];
    while (begin < end) {
      const Size3 at{begin % grid_[0], begin % slice / grid_[0], begin / slice};
      const size_t left = end - begin;
      Size3 box{std::min(left, grid_[0] - at[0]), 1, 1};
      if (box[0] == grid_[0]) box[1] = std::min(left / grid_[0], grid_[1] - at[1]);
      if (box[0] * box[1] == slice) box[2] = left / slice;

      Span span{};
      for (int axis = 0; axis < 3; ++axis) {
        span.begin[axis] = at[axis] * tile_[axis];
        span.end[axis] = std::min((at[axis] + box[axis]) * tile_[axis], global_[axis]);
      }
      run(span);
      begin += box[0] * box[1] * box[2];
    }
  }

 private:
  Size3 global_;
  Size3 tile_;
  Size3 grid_;
};

}  // namespace cruller::cpu
