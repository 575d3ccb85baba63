#include "jit/cpu/machine_code.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "common/error.h"
#include "jit/cpu/isa.h"

namespace cruller::jit {

llvm::TargetMachine& cpu_machine(const Target& target) {
  static llvm::StringMap<std::unique_ptr<llvm::TargetMachine>> machines;
  auto& machine = machines[target.name];
  if (machine) return *machine;
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  constexpr const char* triple = "x86_64-unknown-linux-gnu";
  std::string problem;
  const llvm::Target* x86 = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!x86) throw Error("LLVM cannot generate code for x86-64: ", problem);
  // LLVM would split a gather into branches and scalar loads, and a wide load that may be unaligned into two.
  const char* features =
      Isa(target).has_avx2()
          ? "-prefer-256-bit,+fast-gather,+fast-variable-crosslane-shuffle,+fast-variable-perlane-shuffle"
          : "-slow-unaligned-mem-16";
  machine.reset(x86->createTargetMachine(triple, target.name, features, {}, llvm::Reloc::PIC_, llvm::CodeModel::Small));
  return *machine;
}

std::string generate_code(llvm::Module& module, llvm::TargetMachine& machine, CodeForm form) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  llvm::TargetLibraryInfoImpl no_c_library(machine.getTargetTriple());
  no_c_library.disableAllFunctions();
  passes.add(new llvm::TargetLibraryInfoWrapperPass(no_c_library));
  const auto type =
      form == CodeForm::assembly ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type)) throw Error("LLVM cannot write x86-64 code");
  passes.run(module);
  return std::string(bytes);
}

}  // namespace cruller::jit
