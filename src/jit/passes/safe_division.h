#pragma once

namespace llvm {
class Module;
}

namespace cruller::jit {

/// In OpenCL C, integer division by zero and its overflow give an unspecified value and must not trap; to LLVM they
/// are undefined. This makes such a division one by 1. It must run before anything is optimised.
void make_division_safe(llvm::Module& module);

}  // namespace cruller::jit
