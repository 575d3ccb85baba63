#pragma once

#include <memory>
#include <span>
#include <string>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace cruller::jit {

std::string write_bitcode(const llvm::Module& module);

/// Throws Error unless the bytes are a valid module for spir64, as bitcode or as text.
std::unique_ptr<llvm::Module> read_bitcode(const std::string& bytes, llvm::LLVMContext& context);

/// Joins compiled objects and libraries. Throws Error if they clash, as when two define one function.
std::unique_ptr<llvm::Module> link_bitcode(std::span<const std::string> inputs, llvm::LLVMContext& context);

}  // namespace cruller::jit
