#pragma once

#include <span>

#include "jit/cpu/isa/isa.h"
#include "jit/manager/job.h"

namespace cruller::jit {

/// Fills in the binary's code, and where each kernel starts.
void write_machine_code(Job& job, const Isa& isa);

/// See Backend::join.
ProgramBinary join_for_cpu(std::span<const ProgramBinary> parts);

}  // namespace cruller::jit
