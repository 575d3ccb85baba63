#include "jit/service/compile.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/BuryPointer.h>

#include "common/facts.h"
#include "jit/frontend/bitcode.h"
#include "jit/frontend/frontend.h"
#include "jit/frontend/spirv.h"
#include "jit/ir/module_flags.h"
#include "jit/passes/dialect.h"
#include "jit/pipeline/pipeline.h"
#include "jit/service/worker.h"
#include "jit/variants/seeds/seeds.h"

namespace cruller::jit {
namespace {

/// Without a handler, LLVM prints its errors and ends the process.
struct ErrorCollector : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (info.getSeverity() != llvm::DS_Error) return true;
    llvm::raw_string_ostream stream(errors);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    info.print(printer << "error: ");
    stream << "\n";
    return true;
  }
  std::string errors;
};

/// Null if the source has errors, which are then in the response's log.
std::unique_ptr<llvm::Module> load_program(const wire::Request& request, const BuildOptions& options,
                                           const Target& target, const wire::FileSource& files,
                                           llvm::LLVMContext& context, wire::Response& response) {
  if (request.action == Action::specialise) return open_seed(request, options, own_compiler_id(), context);
  if (request.action == Action::link) return link_bitcode(request.inputs, context);
  if (request.language == wire::Language::bitcode) return read_bitcode(request.source, context);
  if (request.language == wire::Language::spirv) return read_spirv(request.source, options, context);
  Translation translation = translate_source(request, options, target, files, context);
  response.log = std::move(translation.log);
  response.cacheable = !translation.read_clock;
  response.optional_headers = translation.optional_headers;
  return std::move(translation.module);
}

ProgramBinary finish_program(llvm::Module& module, const wire::Request& request, const BuildOptions& options,
                             const Target& target, Report& report) {
  if (options.has("-cruller-large-buffers")) set_flag(module, large_buffers_flag);
  if (options.has("-cruller-check-bounds")) set_flag(module, bounds_flag);
  if (request.emit == "source") llvm::raw_string_ostream(report.emitted) << module;
  if (request.emit == "bitcode") report.emitted = write_bitcode(module);
  if (request.action == Action::compile || options.has("-create-library")) {
    lower_empty_assembly(module);  // Any other is refused now, not when the program is linked.
    ProgramBinary binary;
    binary.target = target.name;
    binary.type = request.action == Action::compile ? BinaryType::compiled_object : BinaryType::library;
    binary.code = write_bitcode(module);
    return binary;
  }
  CodeOptions code;
  code.vectorise = !options.has("-cruller-scalar");
  code.lanes = options.number("-cruller-lanes=");
  code.registers = options.number("-cruller-registers=");
  code.items_per_thread = {options.number("-cruller-items-across="), options.number("-cruller-items-down=")};
  code.optimise = !options.has("-cl-opt-disable");
  code.flush_denormals = options.has("-cl-denorms-are-zero");
  code.times_passes = options.has("-cruller-time-passes");
  code.verifies = options.has("-cruller-verify");
  for (const std::string& name : options.values("-cruller-skip-pass=")) code.skipped_pass = name;
  if (request.emit.starts_with(wire::after_pass)) code.print_after = request.emit.substr(wire::after_pass.size());
  if (request.emit != wire::seed_stage) {
    code.emit = request.emit;
  } else if (const std::optional<Seed> seed = make_seed(module, options, target, own_compiler_id())) {
    report.emitted = write_seed(*seed);
  }
  for (const std::string& facts : options.values(variant_option)) code.facts = facts;
  if (!code.facts.empty()) keep_variant_kernel(module, code.facts);
  return build_executable(module, target, code, report);
}

}  // namespace

wire::Response compile(const wire::Request& request, const wire::FileSource& files) {
  auto context = std::make_unique<llvm::LLVMContext>();
  auto collector = std::make_unique<ErrorCollector>();
  const std::string& errors = collector->errors;
  context->setDiagnosticHandler(std::move(collector));

  wire::Response response;
  response.cacheable = true;
  Report report;
  std::string failure;
  try {
    const Target& target = find_target(request.target);
    const BuildOptions options = parse_build_options(request.options, request.action);
    if (request.emit == wire::passes_stage) {
      report.emitted = list_passes(target);
      response.ok = true;
    } else if (auto module = load_program(request, options, target, files, *context, response)) {
      response.binary = write_program_binary(finish_program(*module, request, options, target, report));
      response.ok = errors.empty();
      llvm::BuryPointer(std::move(module));
    }
    if (options.has("-w")) report.log.clear();  // A back end's notes are its warnings.
  } catch (const Error& error) {
    failure = concat("error: ", error.what(), "\n");
  }
  response.log += concat(report.log, errors, failure, report.times);
  response.emitted = std::move(report.emitted);
  llvm::BuryPointer(std::move(context));
  return response;
}

}  // namespace cruller::jit
