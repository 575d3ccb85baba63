#pragma once

#include "jit/manager/backend.h"

namespace cruller::jit {

extern const Backend cpu_backend;

}  // namespace cruller::jit
