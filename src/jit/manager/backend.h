#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "jit/manager/pass.h"

namespace cruller::jit {

/// One family of devices, as the pipeline sees it. `backend_for` in pipeline/pipeline.cpp lists them.
///
/// After the pass `half`, the module is still spir64 (address spaces: 0 private, 1 global, 2 constant, 3 local,
/// 4 generic), and:
/// - Each kernel is a `spir_kernel` function with its parameters as Clang wrote them, in the order of
///   ProgramBinary::kernels. Images and pipes are `ptr addrspace(1)`. A sampler is a `ptr addrspace(2)` whose integer
///   value is its CLK_* bits.
/// - Everything is inlined into the kernels, but for library functions that are marked `noinline`.
/// - The only other calls are to LLVM's intrinsics and to functions that `is_native` accepts.
/// - Integer division cannot trap.
struct Backend {
  /// The folders of kernels/ in which a built-in function is looked for, in order, such as `cpu`, `common`.
  std::span<const std::string_view> layers;
  /// Whether the back end itself implements a function that no layer defines. It is given the base name (see
  /// ir/names.h), such as `get_global_id`, `barrier` or one of its layer's own `__cruller_*` primitives.
  bool (*is_native)(std::string_view base_name);
  /// Those that follow `whole_program_passes` (passes/shared.h). Together they fill in the binary's `code`, and each
  /// kernel's memory sizes, widths and `device_data`; names and arguments are there already.
  std::span<const Pass> passes;
  /// Optional. Makes one binary of those of a program's parts (pipeline/parts.h), which have no variables.
  ProgramBinary (*join)(std::span<const ProgramBinary> parts) = nullptr;
};

/// One table of several.
template <size_t... sizes>
constexpr auto in_order(const std::array<Pass, sizes>&... tables) {
  std::array<Pass, (sizes + ...)> all{};
  auto next = all.begin();
  ((next = std::ranges::copy(tables, next).out), ...);
  return all;
}

}  // namespace cruller::jit
