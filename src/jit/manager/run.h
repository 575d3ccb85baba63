#pragma once

#include <span>

#include "jit/manager/pass.h"

namespace cruller::jit {

/// Runs those of `passes` that suit the target and the options, and prints, times and verifies as the options ask.
/// Returns false if it stopped, which it does after the pass whose IR is wanted.
bool run_table(Job& job, std::span<const Pass> passes);

/// The IR that a pass prints ends with a comment that holds the binary as it then stood. This reads that, if it is
/// there.
std::optional<ProgramBinary> binary_in_text(std::string_view text);

}  // namespace cruller::jit
