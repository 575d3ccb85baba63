#pragma once

#include "jit/manager/job.h"

namespace cruller::jit {

/// Takes a whole program, as the front end leaves it (spir64, unoptimised, with the kernels' argument metadata),
/// through the shared passes and the target's back end. Throws Error if the program cannot run, as when it calls an
/// undefined function.
ProgramBinary build_executable(llvm::Module& module, const Target& target, const CodeOptions& options, Report& report);

/// The target's passes in order, one to a line.
std::string list_passes(const Target& target);

/// Runs one pass on IR as `--print-after` gives it or a person writes it, and returns the IR after it.
std::string run_one_pass(const std::string& text, const Target& target, CodeOptions options);

}  // namespace cruller::jit
