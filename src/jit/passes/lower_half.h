#pragma once

namespace llvm {
class Module;
}

namespace cruller::jit {

/// Makes each half a 16-bit integer, and does its arithmetic in floats, which rounds every operation correctly. If
/// there were any, it returns true, and the module calls the library's conversions (kernels/library.h).
bool lower_half(llvm::Module& module);

}  // namespace cruller::jit
