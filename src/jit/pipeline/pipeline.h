#pragma once

#include <string>

#include "common/program_binary.h"
#include "common/target.h"

namespace llvm {
class Module;
}

namespace cruller::jit {

/// What the build's options ask of the stages after the front end.
struct CodeOptions {
  bool vectorise = true;   ///< False (`-cruller-scalar`) takes the CPU's scalar path, the oracle of the others.
  unsigned lanes = 0;      ///< `-cruller-lanes=N`: work-items that run in step. 0 leaves it to the back end.
  unsigned registers = 0;  ///< `-cruller-registers=N`: a smaller register file, to make a GPU's code spill.
  /// For tests: the work-items of an NVIDIA thread along x, or else along y, in any kernel that ignores groups.
  std::array<unsigned, 2> items_per_thread{};
  bool optimise = true;          ///< False for `-cl-opt-disable`.
  bool flush_denormals = false;  ///< `-cl-denorms-are-zero`.
  std::string emit;              ///< The stage that `cruller compile --emit` wants to see, or nothing.
};

/// What a compile says beside its binary.
struct Report {
  std::string log;      ///< Joins the build log.
  std::string emitted;  ///< The stage that CodeOptions::emit names.
};

/// Takes a whole program, as the front end leaves it (spir64, unoptimised, with the kernels' argument metadata),
/// through the shared passes and the target's back end. Throws Error if the program cannot run, as when it calls an
/// undefined function.
ProgramBinary build_executable(llvm::Module& module, const Target& target, const CodeOptions& options, Report& report);

}  // namespace cruller::jit
