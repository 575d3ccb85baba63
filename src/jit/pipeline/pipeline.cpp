#include "jit/pipeline/pipeline.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

#include "common/error.h"
#include "jit/cpu/cpu_backend.h"
#include "jit/gen/gen_backend.h"
#include "jit/library/link.h"
#include "jit/passes/defined_values.h"
#include "jit/passes/describe_kernels.h"
#include "jit/passes/dialect.h"
#include "jit/passes/inline_all.h"
#include "jit/passes/lower_half.h"
#include "jit/passes/lower_printf.h"
#include "jit/passes/opaque_types.h"
#include "jit/passes/optimise.h"
#include "jit/passes/safe_division.h"
#include "jit/pipeline/backend.h"
#include "jit/pipeline/parts.h"
#include "jit/ptx/ptx_backend.h"

namespace cruller::jit {
namespace {

const Backend& backend_for(const Target& target) {
  if (target.family == Family::cpu) return cpu_backend;
  if (target.family == Family::gen) return gen_backend;
  return ptx_backend;
}

void compile_kernels(llvm::Module& module, const Backend& backend, const Target& target, const CodeOptions& options,
                     ProgramBinary& binary, Report& report) {
  lower_c_maths(module);
  define_values(module);
  lower_wide_integers(module);
  make_division_safe(module);
  link_built_ins(module, backend.layers, backend.is_native);
  freeze_conversions(module);
  lower_opaque_types(module);
  inline_all(module);
  if (lower_half(module)) {
    link_built_ins(module, backend.layers, backend.is_native);
    inline_all(module);
  }
  if (backend.prepare) backend.prepare(module, target, binary);
  show_stage("linked", module, options, report);
  optimise(module, options.optimise ? Effort::full : Effort::least);
  show_stage("optimised", module, options, report);

  backend.emit(module, target, options, binary, report);
}

}  // namespace

void show_stage(std::string_view stage, const llvm::Module& module, const CodeOptions& options, Report& report) {
  if (options.emit == stage) llvm::raw_string_ostream(report.emitted) << module;
}

ProgramBinary build_executable(llvm::Module& module, const Target& target, const CodeOptions& options, Report& report) {
  const Backend& backend = backend_for(target);
  ProgramBinary binary;
  binary.target = target.name;
  binary.kernels = describe_kernels(module);

  drop_unreachable_functions(module);
  lower_blocks(module);
  if (backend.survey) backend.survey(module);
  lower_printf(module, binary);
  const auto compile = [&] { compile_kernels(module, backend, target, options, binary, report); };
  const size_t count = backend.join && options.emit.empty() ? count_parts(module, binary) : 1;
  if (const auto parts = count > 1 ? compile_parts(module, binary, report, count, compile) : std::nullopt)
    return backend.join(*parts);
  compile();
  return binary;
}

}  // namespace cruller::jit
