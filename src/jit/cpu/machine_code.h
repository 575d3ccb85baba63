#pragma once

#include "common/target.h"

namespace llvm {

class TargetMachine;
}  // namespace llvm

namespace cruller::jit {

llvm::TargetMachine& cpu_machine(const Target& target);

}  // namespace cruller::jit
