#pragma once

#include <map>
#include <string>

#include "common/program_binary.h"
#include "common/serial.h"
#include "common/target.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace cruller::jit {

struct Backend;

/// What the build's options ask of the stages after the front end.
struct CodeOptions {
  bool vectorise = true;   ///< False (`-cruller-scalar`) takes the CPU's scalar path, the oracle of the others.
  unsigned lanes = 0;      ///< `-cruller-lanes=N`: work-items that run in step. 0 leaves it to the back end.
  unsigned registers = 0;  ///< `-cruller-registers=N`: a smaller register file, to make a GPU's code spill.
  /// For tests: the work-items of an NVIDIA thread along x, or else along y, in any kernel that ignores groups.
  std::array<unsigned, 2> items_per_thread{};
  bool optimise = true;          ///< False for `-cl-opt-disable`.
  bool flush_denormals = false;  ///< `-cl-denorms-are-zero`.
  std::string facts;             ///< `-cruller-variant=`: what the program's one kernel takes as fixed.
  std::string emit;              ///< The stage that `cruller compile --emit` wants to see, or nothing.
  // For the compiler's developers.
  std::string print_after;    ///< A pass, after which the IR is emitted.
  std::string skipped_pass;   ///< `-cruller-skip-pass=`.
  bool times_passes = false;  ///< `-cruller-time-passes`.
  bool verifies = false;      ///< `-cruller-verify`: the IR is checked after each pass.
};

/// How many times each thing was done, such as "contiguous load", for `--emit remarks`.
using Remarks = std::map<std::string, unsigned>;

/// What a compile says beside its binary.
struct Report {
  std::string log;      ///< Joins the build log.
  std::string emitted;  ///< What CodeOptions asked to see.
  std::string times;
  std::map<std::string, Remarks> remarks;  ///< By kernel.
};

/// All that a pass works on. Passes tell one another things through `module` (ir/notes.h) and `binary` alone.
struct Job {
  llvm::Module& module;
  const Target& target;
  const Backend& backend;
  const CodeOptions& options;
  ProgramBinary& binary;
  Report& report;

  /// For a function that has a role.
  KernelInfo& kernel_of(const llvm::Function& function) const;
  /// Where to count what is done to a function. A general packet's count for nothing, if there are fast ones.
  Remarks& remarks_on(const llvm::Function& function) const;
};

/// Lets `change` work on a back end's own description of a kernel, which the binary holds encoded.
template <class Code>
void edit_device_data(KernelInfo& kernel, const auto& change) {
  Code code = kernel.device_data.empty() ? Code{} : decode<Code>(kernel.device_data, "a kernel");
  change(code);
  kernel.device_data = encode(code);
}

}  // namespace cruller::jit
