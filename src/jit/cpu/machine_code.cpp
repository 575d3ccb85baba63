#include "jit/cpu/machine_code.h"

#include <llvm/ADT/StringMap.h>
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

}  // namespace cruller::jit
