#pragma once

#include "jit/pipeline/backend.h"

namespace cruller::jit {

extern const Backend cpu_backend;

}  // namespace cruller::jit
