#pragma once

#include <CL/cl.h>

#include "common/video.h"

namespace example {

/// What a kernel needs to turn YCbCr to RGB and back: the weights of red and blue in luma, the level of black, and the
/// span of luma.
inline cl_float4 colour_constants(const Format& format) {
  return {{format.bt709 ? 0.2126f : 0.299f, format.bt709 ? 0.0722f : 0.114f, format.full_range ? 0.0f : 16.0f,
           format.full_range ? 255.0f : 219.0f}};
}

}  // namespace example
