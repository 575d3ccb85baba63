#include "jit/ir/generate_code.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>

#include "common/error.h"
#include "jit/ir/address_spaces.h"

namespace cruller::jit {

using namespace llvm;

TargetMachine& target_machine(const char* triple, StringRef processor, const char* features, void (*initialise)()) {
  static StringMap<std::unique_ptr<TargetMachine>> machines;
  auto& machine = machines[(processor + features).str()];
  if (machine) return *machine;
  initialise();
  std::string problem;
  const llvm::Target* target = TargetRegistry::lookupTarget(triple, problem);
  if (!target) throw cruller::Error("LLVM cannot generate code for ", triple, ": ", problem);
  machine.reset(target->createTargetMachine(triple, processor, features, {}, Reloc::PIC_, CodeModel::Small));
  return *machine;
}

uint64_t keep_used_globals(Module& module, function_ref<bool(const GlobalObject&)> is_entry) {
  for (bool again = true; again;) {
    again = false;
    for (GlobalObject& object : make_early_inc_range(module.global_objects())) {
      object.removeDeadConstantUsers();
      if (!object.use_empty() || is_entry(object)) continue;
      object.eraseFromParent();
      again = true;
    }
  }
  uint64_t size = 0;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration()) continue;
    variable.setLinkage(GlobalValue::InternalLinkage);
    if (variable.getAddressSpace() == global_space)
      size += module.getDataLayout().getTypeAllocSize(variable.getValueType());
  }
  for (Function& function : module) function.setDSOLocal(!function.isIntrinsic());
  return size;
}

void check_module(const Module& module) {
  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(module, &stream)) throw cruller::Error("internal error: the IR is not valid: ", problems);
}

std::string generate_code(Module& module, TargetMachine& machine, CodeForm form) {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  TargetLibraryInfoImpl no_c_library(machine.getTargetTriple());
  no_c_library.disableAllFunctions();
  passes.add(new TargetLibraryInfoWrapperPass(no_c_library));
  const auto type = form == CodeForm::assembly ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
    throw cruller::Error("LLVM cannot write code for ", machine.getTargetTriple().str());
  passes.run(module);
  return std::string(bytes);
}

}  // namespace cruller::jit
