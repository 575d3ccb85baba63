#pragma once

#include <map>

#include "cuda/card.h"
#include "runtime/image_format.h"

namespace cruller::cuda {

/// The texture objects that view one allocation. They lie over its rows, so an image needs no second copy.
class Textures {
 public:
  Textures() = default;
  Textures(const Textures&) = delete;

  /// Whether the units know the image's format, and its rows are aligned as they need.
  static bool can_view(const Card& card, const ImageLayout& image, CUdeviceptr start);
  /// For an image that can be viewed, and a sampler's CLK_* bits. This and `clear` need the context to be current.
  CUtexObject get(const ImageLayout& image, CUdeviceptr start, uint32_t sampler);
  void clear();

 private:
  std::mutex mutex_;
  std::map<std::array<uint64_t, 6>, CUtexObject> objects_;
};

}  // namespace cruller::cuda
