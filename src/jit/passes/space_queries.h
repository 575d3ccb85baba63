#pragma once

#include <string_view>

namespace llvm {
class Function;
}

namespace cruller::jit {

/// Whether this is `to_global`, `to_local` or `to_private`, as Clang names them.
bool is_space_query(std::string_view name);

/// Answers those, in a kernel that has everything inlined, for a device whose address spaces are one memory. If it
/// cannot see where some pointer came from, all the kernel's generic pointers carry their space in their top bits.
void answer_space_queries(llvm::Function& kernel);

}  // namespace cruller::jit
