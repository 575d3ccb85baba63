#pragma once

#include <string>

#include "common/target.h"
#include "common/wire.h"

namespace cruller::jit {

/// The text that precedes every program: Clang's base header, the target's macros, and the declarations that
/// Clang's table of built-in functions lacks.
std::string make_prelude(const wire::Request& request, const Target& target);

}  // namespace cruller::jit
