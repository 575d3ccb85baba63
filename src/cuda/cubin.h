#pragma once

#include <string>

#include "common/program_binary.h"
#include "cuda/card.h"

namespace cruller::cuda {

/// The machine code that the installed driver makes of a program's PTX. The cache keeps it, as an entry whose target
/// names the card's architecture and the driver's version. The card's context must be current.
std::string cubin_of(const ProgramBinary& binary, const Card& card);

}  // namespace cruller::cuda
