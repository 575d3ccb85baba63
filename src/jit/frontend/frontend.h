#pragma once

#include <memory>
#include <string>

#include "common/target.h"
#include "common/wire.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace cruller::jit {

struct Translation {
  std::unique_ptr<llvm::Module> module;  ///< Null if the source has errors.
  std::string log;
  bool read_clock = false;
  bool optional_headers = false;  ///< `__has_include` found a file.
};

/// Runs Clang on the request's OpenCL C, which gives an unoptimised spir64 module. It opens no file: each header
/// comes from the request or from `files`.
Translation translate_source(const wire::Request& request, const BuildOptions& options, const Target& target,
                             const wire::FileSource& files, llvm::LLVMContext& context);

}  // namespace cruller::jit
