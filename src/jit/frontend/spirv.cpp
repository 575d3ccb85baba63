// The translator is a program of its own: its library is shared, and needs a shared LLVM of its own version.
#include "jit/frontend/spirv.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/c_library.h"
#include "common/error.h"
#include "common/files.h"
#include "jit/frontend/bitcode.h"

namespace cruller::jit {
namespace {

/// The one that the build found, on which the package depends. The PATH is the host's, and could name anything.
std::string find_translator() {
  if (access(SPIRV_TRANSLATOR, X_OK) != 0) throw Error("SPIR-V needs " SPIRV_TRANSLATOR ": ", system_cause());
  return SPIRV_TRANSLATOR;
}

std::string whole_content(const Descriptor& file) { return read_at(file.get(), 0, lseek(file.get(), 0, SEEK_END)); }

std::string translate_spirv(const std::string& bytes) {
  const std::string program = find_translator();
  Descriptor streams[3];
  for (Descriptor& stream : streams) stream = Descriptor(memfd_create("spirv", MFD_CLOEXEC));
  if (!streams[2] || !write_all(streams[0].get(), bytes)) throw Error("cannot pass the SPIR-V on: ", system_cause());
  lseek(streams[0].get(), 0, SEEK_SET);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i].get(), i);
  close_descriptors_from(actions, 3);
  const char* arguments[] = {program.c_str(), "-r", "--spirv-target-env=CL2.0", "/dev/stdin", "-o", "-", nullptr};
  pid_t process = 0;
  const int problem = posix_spawn(&process, program.c_str(), &actions, nullptr, const_cast<char**>(arguments), environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = problem;
  if (problem) throw Error("cannot run ", program, ": ", system_cause());
  int status = 0;
  waitpid(process, &status, 0);
  if (status != 0) {
    const std::string complaint = whole_content(streams[2]);
    throw Error(program, " cannot read the SPIR-V: ", complaint.substr(0, complaint.find('\n')));
  }
  return whole_content(streams[1]);
}

/// As Clang marks them, so that a kernel gives the same results from its source and from its SPIR-V.
void allow_inexact_division(llvm::Function& function) {
  constexpr float allowed_ulps = 2.5F;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (instruction.getOpcode() == llvm::Instruction::FDiv && instruction.getType()->getScalarType()->isFloatTy())
      instruction.setMetadata(llvm::LLVMContext::MD_fpmath,
                              llvm::MDBuilder(function.getContext()).createFPMath(allowed_ulps));
  }
}

}  // namespace

std::unique_ptr<llvm::Module> read_spirv(const std::string& bytes, const BuildOptions& options,
                                         llvm::LLVMContext& context) {
  auto module = read_bitcode(translate_spirv(bytes), context);
  const bool divides_exactly = options.has("-cl-fp32-correctly-rounded-divide-sqrt");
  for (llvm::Function& function : *module) {
    function.addFnAttr("uniform-work-group-size", "false");
    if (!divides_exactly) allow_inexact_division(function);
  }
  return module;
}

}  // namespace cruller::jit
