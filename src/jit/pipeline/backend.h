#pragma once

#include <span>
#include <string_view>

#include "jit/pipeline/pipeline.h"

namespace cruller::jit {

/// One family of devices, as the pipeline sees it. `backend_for` in pipeline.cpp lists them.
///
/// `emit` receives a spir64 module (address spaces: 0 private, 1 global, 2 constant, 3 local, 4 generic) in which:
/// - Each kernel is a `spir_kernel` function with its parameters as Clang wrote them, in the order of
///   ProgramBinary::kernels. Images and pipes are `ptr addrspace(1)`. A sampler is a `ptr addrspace(2)` whose integer
///   value is its CLK_* bits.
/// - Everything is inlined into the kernels, but for library functions that are marked `noinline`.
/// - The only other calls are to LLVM's intrinsics and to functions that `is_native` accepts.
/// - Integer division cannot trap, and `optimise` (passes/optimise.h) has run.
struct Backend {
  /// The folders of kernels/ in which a built-in function is looked for, in order, such as `cpu`, `common`.
  std::span<const std::string_view> layers;
  /// Whether the back end itself implements a function that no layer defines. It is given the base name (see
  /// library/names.h), such as `get_global_id`, `barrier` or one of its layer's own `__cruller_*` primitives.
  bool (*is_native)(std::string_view base_name);
  /// Optional. Runs when everything is inlined, before `optimise`, which then cleans up after it. It may change the
  /// kernels' parameters.
  void (*prepare)(llvm::Module& module, const Target& target, ProgramBinary& binary);
  /// Fills in `code`, and each kernel's memory sizes, widths and `device_data`; names and arguments are there already.
  void (*emit)(llvm::Module& module, const Target& target, const CodeOptions& options, ProgramBinary& binary,
               Report& report);
  /// Optional. Runs first, while the calls of built-in functions can still be seen.
  void (*survey)(llvm::Module& module) = nullptr;
  /// Optional. Makes one binary of those of a program's parts (parts.h), which have no variables.
  ProgramBinary (*join)(std::span<const ProgramBinary> parts) = nullptr;
};

/// If `stage` is the one that the options ask to see, adds the module's text to the report.
void show_stage(std::string_view stage, const llvm::Module& module, const CodeOptions& options, Report& report);

}  // namespace cruller::jit
