#pragma once

#include <string>

#include "common/target.h"
#include "common/wire.h"

namespace cruller::jit {

/// The text that precedes every program: Clang's base header, the target's macros, and the declarations that
/// Clang's table of built-in functions lacks.
std::string make_prelude(const wire::Request& request, const Target& target);

/// Declares those functions, mostly of OpenCL C 2.0, that Beignet offered to every program, and that a failed build's
/// log says were missed. They cannot always be declared: a program for 1.2 is free to define its own.
std::string declare_later_functions(std::string_view log);

}  // namespace cruller::jit
