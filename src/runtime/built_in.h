// The programs of kernels/built_in, compiled when Cruller was built.
#pragma once

#include "runtime/device.h"

namespace cruller {

/// The best binary of a program that the device runs, compressed, or nothing if Cruller was built with no compiler.
std::string_view find_built_in(std::string_view program, const Device& device);
/// Reads what that found.
std::shared_ptr<const ProgramBinary> read_built_in(std::string_view packed);

}  // namespace cruller
