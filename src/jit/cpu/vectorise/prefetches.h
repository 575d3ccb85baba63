// A processor prefetches only simple streams, within a page, and looks no further ahead than a few hundred
// instructions. These ask for what it would miss. A prefetch cannot fault, so its address may be anything.
#pragma once

#include "jit/cpu/vectorise/addresses.h"

namespace cruller::jit {

/// For a load or store whose lanes lie close together.
void prefetch_stream(Packet& packet, llvm::Instruction& access, const Pattern& pattern);

/// For one that is made lane by lane. In a transposition, each row of a band asks for one of the next columns.
void prefetch_columns(Packet& packet, llvm::Instruction& access);

}  // namespace cruller::jit
