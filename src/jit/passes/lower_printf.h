#pragma once

#include "common/program_binary.h"

namespace llvm {
class Module;
}

namespace cruller::jit {

/// Replaces each call of printf with code that writes a record, as common/kernel_io.h says, and puts the strings in
/// the binary. It runs before the library is linked, since the new code calls `__cruller_printf_reserve`.
void lower_printf(llvm::Module& module, ProgramBinary& binary);

}  // namespace cruller::jit
