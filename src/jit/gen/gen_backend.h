#pragma once

#include "jit/manager/backend.h"

namespace cruller::jit {

extern const Backend gen_backend;

}  // namespace cruller::jit
