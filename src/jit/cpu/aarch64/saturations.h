#pragma once

namespace llvm {
class Function;
}

namespace cruller::jit {

/// NEON's conversions to integers saturate, and so can its narrowing. This drops the clamps that they make needless.
void use_saturating_instructions(llvm::Function& function);

}  // namespace cruller::jit
