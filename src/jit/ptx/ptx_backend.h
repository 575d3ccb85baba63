#pragma once

#include "jit/pipeline/backend.h"

namespace cruller::jit {

extern const Backend ptx_backend;

}  // namespace cruller::jit
