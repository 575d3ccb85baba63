#pragma once

#include "jit/manager/backend.h"

namespace cruller::jit {

extern const Backend ptx_backend;

}  // namespace cruller::jit
