#pragma once

#include <string>

#include "common/target.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace cruller::jit {

llvm::TargetMachine& cpu_machine(const Target& target);

enum class CodeForm { elf_object, assembly };
std::string generate_code(llvm::Module& module, llvm::TargetMachine& machine, CodeForm form);

}  // namespace cruller::jit
