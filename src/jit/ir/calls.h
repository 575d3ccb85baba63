// Finding and replacing the calls of built-in functions and primitives.
#pragma once

#include <llvm/IR/Instructions.h>

namespace cruller::jit {

bool is_kernel(const llvm::Function& function);

/// Whether it waits for its group, at a barrier or a collective.
bool synchronises(llvm::Function& function);

/// The calls in `function` to any overload of `name`.
llvm::SmallVector<llvm::CallInst*> calls_to(llvm::Function& function, std::string_view name);
bool is_call_to(const llvm::Value& value, std::string_view name);

void replace_calls(llvm::Function& function, std::string_view name, llvm::Value* value);
void replace_calls(llvm::Module& module, std::string_view name, llvm::Value* value);

llvm::Function& clone_function(llvm::Function& function, const llvm::Twine& suffix);

}  // namespace cruller::jit
