#pragma once

#include "jit/cpu/isa/isa.h"
#include "jit/manager/job.h"

namespace cruller::jit {

/// Builds each kernel's cpu::Entry: the loops over a span, with its packets inlined. All that no entry uses is deleted.
void build_drivers(Job& job, const Isa& isa);

}  // namespace cruller::jit
