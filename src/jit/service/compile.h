#pragma once

#include "common/wire.h"

namespace cruller::jit {

/// One request, from source to program binary. Any fault in the program is reported in the response's log.
/// A process serves one request and ends, so the compile's memory is not freed.
wire::Response compile(const wire::Request& request, const wire::FileSource& files);

}  // namespace cruller::jit
