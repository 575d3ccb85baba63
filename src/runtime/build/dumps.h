#pragma once

#include "cache/headers.h"
#include "common/wire.h"

namespace cruller::build {

/// Writes the files that the request's `-dump-*` options name. The cache keeps none of them, so each takes a compile
/// of its own. Returns a line for the build log about each that could not be written.
std::string write_dumps(const wire::Request& request, cache::Headers& headers);

}  // namespace cruller::build
