// The last steps, for the back ends that use LLVM's own code generators.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace llvm {
class GlobalObject;
class Module;
class TargetMachine;
}  // namespace llvm

namespace cruller::jit {

/// Made once for each processor and set of features, after a call to `initialise`, which registers LLVM's back end.
llvm::TargetMachine& target_machine(const char* triple, llvm::StringRef processor, const char* features,
                                    void (*initialise)());

/// Deletes what no entry point uses. Returns the size of the program's own variables.
uint64_t keep_used_globals(llvm::Module& module, llvm::function_ref<bool(const llvm::GlobalObject&)> is_entry);

/// Throws Error if the module is not valid.
void check_module(const llvm::Module& module);

enum class CodeForm { elf_object, assembly };
std::string generate_code(llvm::Module& module, llvm::TargetMachine& machine, CodeForm form);

}  // namespace cruller::jit
