#pragma once

#include "common/cpu_abi.h"
#include "runtime/image_format.h"

namespace cruller {

/// For a device whose kernels treat an image as plain memory, which for them starts at `data`.
inline cpu::ImageView view_of(const ImageLayout& image, void* data) {
  const auto narrow = [](size_t value) { return static_cast<int32_t>(value); };
  return {data,
          narrow(image.size[0]),
          narrow(image.size[1]),
          narrow(image.size[2]),
          narrow(image.pixel_size),
          static_cast<int64_t>(image.row_pitch),
          static_cast<int64_t>(image.slice_pitch),
          narrow(image.format.image_channel_order),
          narrow(image.format.image_channel_data_type)};
}

}  // namespace cruller
