#include "jit/pipeline/pipeline.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

#include "jit/cpu/cpu_backend.h"
#include "jit/gen/gen_backend.h"
#include "jit/ir/generate_code.h"
#include "jit/ir/module_flags.h"
#include "jit/manager/run.h"
#include "jit/passes/describe_kernels.h"
#include "jit/passes/shared.h"
#include "jit/pipeline/parts.h"
#include "jit/ptx/ptx_backend.h"

namespace cruller::jit {
namespace {

const Backend& backend_for(const Target& target) {
  if (target.family == Family::cpu) return cpu_backend;
  if (target.family == Family::gen) return gen_backend;
  return ptx_backend;
}

std::vector<Pass> passes_for(const Target& target) {
  std::vector<Pass> passes(whole_program_passes.begin(), whole_program_passes.end());
  std::ranges::copy_if(backend_for(target).passes, std::back_inserter(passes),
                       [&](const Pass& pass) { return target.has(pass.needs); });
  return passes;
}

Pass find_pass(const Target& target, const std::string& name) {
  for (const Pass& pass : passes_for(target)) {
    if (pass.name == name) return pass;
  }
  throw Error(target.name, " has no pass '", name, "'; `cruller compile --target ", target.name,
              " --list-passes` lists them");
}

ProgramBinary describe_program(const llvm::Module& module, const Target& target) {
  ProgramBinary binary;
  binary.target = target.name;
  binary.kernels = describe_kernels(module);
  return binary;
}

}  // namespace

ProgramBinary build_executable(llvm::Module& module, const Target& target, const CodeOptions& options, Report& report) {
  for (const std::string& name : {options.print_after, options.skipped_pass}) {
    if (!name.empty()) find_pass(target, name);
  }
  if (!options.print_after.empty()) module.getContext().setDiscardValueNames(false);
  const Backend& backend = backend_for(target);
  ProgramBinary binary = describe_program(module, target);
  Job job{module, target, backend, options, binary, report};
  if (!run_table(job, whole_program_passes)) return binary;

  const auto compile = [&] { run_table(job, backend.passes); };
  const bool is_watched = !options.emit.empty() || !options.print_after.empty() || options.times_passes;
  const size_t count = backend.join && !is_watched && !has_flag(module, bounds_flag) ? count_parts(module, binary) : 1;
  if (const auto parts = count > 1 ? compile_parts(module, binary, report, count, compile) : std::nullopt)
    return backend.join(*parts);
  compile();
  return binary;
}

std::string list_passes(const Target& target) {
  std::string names;
  for (const Pass& pass : passes_for(target)) names += concat(pass.name, "\n");
  return names;
}

std::string run_one_pass(const std::string& text, const Target& target, CodeOptions options) {
  const Pass pass = find_pass(target, options.print_after);
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const auto module = llvm::parseAssemblyString(text, problem, context);
  if (!module) throw Error("line ", problem.getLineNo(), " of the IR: ", problem.getMessage().str());
  check_module(*module);
  std::optional<ProgramBinary> binary = binary_in_text(text);
  if (!binary) binary = describe_program(*module, target);
  options.verifies = true;
  Report report;
  Job job{*module, target, backend_for(target), options, *binary, report};
  run_table(job, {&pass, 1});
  return report.emitted;
}

}  // namespace cruller::jit
