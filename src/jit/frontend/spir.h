#pragma once

namespace llvm {
class Module;
}

namespace cruller::jit {

/// Makes a module of SPIR 1.2 look as Clang's do today: its kernels' metadata, the names of the built-in functions that
/// it calls, and its samplers. Any other module is left alone.
void upgrade_spir(llvm::Module& module);

}  // namespace cruller::jit
