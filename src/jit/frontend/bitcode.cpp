#include "jit/frontend/bitcode.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

#include "common/error.h"
#include "jit/frontend/spir.h"
#include "jit/ir/module_flags.h"

namespace cruller::jit {

std::string write_bitcode(const llvm::Module& module) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(module, stream);
  return bytes;
}

std::unique_ptr<llvm::Module> read_bitcode(const std::string& bytes, llvm::LLVMContext& context) {
  context.setDiscardValueNames(false);  // The parser of text insists.
  llvm::SMDiagnostic problem;
  auto module = llvm::parseIR(llvm::MemoryBufferRef(bytes, "program"), problem, context);
  if (!module) throw Error("the program is not LLVM bitcode: ", problem.getMessage().str());
  if (!llvm::StringRef(module->getTargetTriple()).starts_with("spir64")) {
    throw Error("the bitcode is for '", module->getTargetTriple(), "'; compile it with -target spir64");
  }
  if (!has_flag(*module, lines_flag)) llvm::StripDebugInfo(*module);
  upgrade_spir(*module);
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(*module, &stream)) throw Error("the bitcode is not valid: ", faults);
  for (llvm::Function& function : *module) {
    if (!function.hasOptNone()) continue;
    // Clang marks everything so at -O0.
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.removeFnAttr(llvm::Attribute::NoInline);
  }
  return module;
}

std::unique_ptr<llvm::Module> link_bitcode(std::span<const std::string> inputs, llvm::LLVMContext& context) {
  if (inputs.empty()) throw Error("there is nothing to link");
  auto module = read_bitcode(inputs.front(), context);
  llvm::Linker linker(*module);
  for (const std::string& input : inputs.subspan(1)) {
    if (linker.linkInModule(read_bitcode(input, context))) throw Error("the programs cannot be linked");
  }
  return module;
}

}  // namespace cruller::jit
