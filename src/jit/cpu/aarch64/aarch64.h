#pragma once

#include <memory>

#include "jit/cpu/isa/isa.h"

namespace cruller::jit {

std::unique_ptr<Isa> make_aarch64(const Target& target);

}  // namespace cruller::jit
