#include "jit/pipeline/parts.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Threading.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "common/files.h"
#include "common/serial.h"
#include "jit/ir/address_spaces.h"
#include "jit/passes/inline_all.h"

namespace cruller::jit {
namespace {

using namespace llvm;

struct Part {
  ProgramBinary binary;
  std::string log;

  void fields(auto& f) { f(binary, log); }
};

void keep_kernels(Module& module, ProgramBinary& binary, size_t begin, size_t end) {
  for (const auto& [i, kernel] : enumerate(binary.kernels)) {
    if (i < begin || i >= end) module.getFunction(kernel.name)->setCallingConv(CallingConv::SPIR_FUNC);
  }
  binary.kernels = {binary.kernels.begin() + begin, binary.kernels.begin() + end};
  drop_unreachable_functions(module);
}

/// It ends with its parent, and speaks to nobody but through `result`, which becomes its standard output.
bool become_part(LLVMContext& context, pid_t parent, int result) {
  context.setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  context.setDiagnosticHandlerCallBack([](const DiagnosticInfo* info, void*) {
    if (info->getSeverity() == DS_Error) _exit(1);
  });
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent || dup2(result, STDOUT_FILENO) < 0) return false;
  closefrom(STDERR_FILENO);
  return true;
}

}  // namespace

size_t count_parts(Module& module, const ProgramBinary& binary) {
  // In instructions as Clang leaves them. A part takes some milliseconds to start, and images bring much code.
  constexpr size_t smallest_part = 400, most_parts = 16;
  const auto is_shared = [](const GlobalVariable& variable) {
    // A constant that holds an address is written when it is loaded.
    return variable.getAddressSpace() != local_space &&
           (!variable.isConstant() || (variable.hasInitializer() && variable.getInitializer()->needsRelocation()));
  };
  if (any_of(module.globals(), is_shared)) return 1;
  size_t size = module.getInstructionCount();
  for (const KernelInfo& kernel : binary.kernels) {
    if (any_of(kernel.args, [](const KernelArg& arg) { return arg.kind == ArgKind::image; })) size += smallest_part;
  }
  return std::min({size / smallest_part, binary.kernels.size(), most_parts});
}

std::optional<std::vector<ProgramBinary>> compile_parts(Module& module, ProgramBinary& binary, Report& report,
                                                        size_t count, function_ref<void()> compile) {
  const pid_t parent = getpid();
  const unsigned processors = hardware_concurrency().compute_thread_count();
  std::vector<Descriptor> results;
  bool is_sound = true;
  unsigned running = 0;
  const auto await_one = [&] {
    int status = 0;
    is_sound &= wait(&status) > 0 && status == 0;
    --running;
  };
  for (size_t i = 0; i < count && is_sound; ++i) {
    const pid_t child = results.emplace_back(memfd_create("part", 0)) ? fork() : -1;
    if (child == 0) {
      try {
        if (!become_part(module.getContext(), parent, results.back().get())) _exit(1);
        keep_kernels(module, binary, i * binary.kernels.size() / count, (i + 1) * binary.kernels.size() / count);
        report.log.clear();
        compile();
        _exit(write_all(STDOUT_FILENO, encode(Part{binary, report.log})) ? 0 : 1);
      } catch (const cruller::Error&) {
        _exit(1);
      }
    }
    is_sound = child > 0;
    if (is_sound && ++running == processors) await_one();
  }
  while (running > 0) await_one();
  if (!is_sound) return std::nullopt;

  std::vector<ProgramBinary> binaries;
  for (const Descriptor& result : results) {
    Part part = decode<Part>(read_at(result.get(), 0, lseek(result.get(), 0, SEEK_END)), "a part of the program");
    binaries.push_back(std::move(part.binary));
    report.log += part.log;
  }
  return binaries;
}

}  // namespace cruller::jit
