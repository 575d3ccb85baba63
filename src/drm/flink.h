#pragma once

#include <cstdint>

#include "common/files.h"

namespace cruller::drm {

/// A dma-buf for the buffer that has this global GEM name. Throws ClError.
Descriptor open_named_buffer(uint32_t name);

}  // namespace cruller::drm
