#pragma once

#include <cstdint>
#include <vector>

#include "api/motion_reference.h"

namespace cruller::test {

/// The US Navy's portrait of Grace Hopper, in grey, from Debian's python-matplotlib-data.
class Photograph {
 public:
  Photograph();

  /// What a camera with a quarter of its resolution sees. Moving the corner by one moves that by a quarter of a pixel.
  Plane frame(int left, int top, int width, int height) const;

 private:
  Plane plane_{};
};

/// Whether the mean squared gradient of the 16x16 block at (left, top) is at least 16 in every direction.
bool is_textured(const Plane& plane, int left, int top);

}  // namespace cruller::test
