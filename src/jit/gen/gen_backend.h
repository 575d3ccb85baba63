#pragma once

#include "jit/pipeline/backend.h"

namespace cruller::jit {

extern const Backend gen_backend;

}  // namespace cruller::jit
