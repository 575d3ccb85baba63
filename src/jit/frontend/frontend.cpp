#include "jit/frontend/frontend.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>

#include "jit/frontend/prelude.h"
#include "jit/frontend/source_files.h"
#include "jit/ir/module_flags.h"

namespace cruller::jit {
namespace {

/// Notes what a program depends on besides the text that it includes.
class DependencyWatcher : public clang::PPCallbacks {
 public:
  explicit DependencyWatcher(Translation& result) : result_(result) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (!macro.getMacroInfo() || !macro.getMacroInfo()->isBuiltinMacro()) return;
    const llvm::StringRef text = name.getIdentifierInfo()->getName();
    result_.read_clock |= text == "__DATE__" || text == "__TIME__" || text == "__TIMESTAMP__";
  }

  void HasInclude(clang::SourceLocation, llvm::StringRef, bool, clang::OptionalFileEntryRef file,
                  clang::SrcMgr::CharacteristicKind) override {
    result_.optional_headers |= file.has_value();
  }

 private:
  Translation& result_;
};

/// Clang's own actions would bring its whole back-end pipeline, and the time to set that up.
class TranslateAction : public clang::ASTFrontendAction {
 public:
  TranslateAction(llvm::LLVMContext& context, Translation& result) : context_(context), result_(result) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<DependencyWatcher>(result_));
    generator_ = clang::CreateLLVMCodeGen(compiler.getDiagnostics(), "program", &compiler.getVirtualFileSystem(),
                                          compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(),
                                          compiler.getCodeGenOpts(), context_);
    return std::unique_ptr<clang::ASTConsumer>(generator_);
  }
  void EndSourceFileAction() override { result_.module.reset(generator_->ReleaseModule()); }

  llvm::LLVMContext& context_;
  Translation& result_;
  clang::CodeGenerator* generator_ = nullptr;
};

std::vector<std::string> clang_arguments(const wire::Request& request, const BuildOptions& options,
                                         const Target& target) {
  const std::vector<std::string> versions = options.values("-cl-std=");
  std::string extensions = "-cl-ext=-all";
  for (const std::string_view name : target.language) extensions += concat(",+", name);
  // clang-format off
  std::vector<std::string> arguments = {
      "-triple", "spir64-unknown-unknown", "-x", "cl", "-cl-std=" + (versions.empty() ? "CL1.2" : versions.back()),
      extensions, "-fdeclare-opencl-builtins", "-cl-kernel-arg-info", "-O2", "-fno-builtin",
      "-nostdsysteminc", "-nobuiltininc", "-include", prelude_path,
      "-ferror-limit", "50", "-disable-free", "-discard-value-names", "-Wno-unknown-warning-option",
  };
  // clang-format on
  // NVIDIA's own compiler fuses across statements, and the programs that were tuned on it lean on that.
  if (target.family == Family::ptx) arguments.emplace_back("-ffp-contract=fast-honor-pragmas");
  if (options.has("-cruller-check-bounds")) {
    std::erase(arguments, "-discard-value-names");
    arguments.emplace_back("-debug-info-kind=line-tables-only");
  }
  if (!options.has("-Werror")) {
    // Older compilers only warned of these, and programs that were written for them are still in use.
    for (const char* name : {"int-conversion", "implicit-int", "incompatible-pointer-types", "return-mismatch"}) {
      arguments.push_back(concat("-Wno-error=", name));
    }
  }
  // The request's own headers lie in ".", and come before any on the search path.
  if (!request.headers.empty()) arguments.emplace_back("-I.");
  arguments.insert(arguments.end(), options.for_clang.begin(), options.for_clang.end());
  arguments.emplace_back("-I.");
  arguments.push_back(source_path(request));
  return arguments;
}

/// C99 makes a plain `inline` function a mere hint that some other file defines it. Kernels mean it as a definition.
void keep_inline_definitions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.hasAvailableExternallyLinkage()) function.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  }
}

Translation translate_after(const std::string& prelude, const wire::Request& request, const BuildOptions& options,
                            const Target& target, const wire::FileSource& files, llvm::LLVMContext& context) {
  Translation result;
  llvm::raw_string_ostream log(result.log);
  const std::vector<std::string> arguments = clang_arguments(request, options, target);
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());

  clang::CompilerInstance compiler;
  clang::TextDiagnosticPrinter printer(log, &compiler.getDiagnosticOpts());
  clang::DiagnosticsEngine argument_problems(new clang::DiagnosticIDs, new clang::DiagnosticOptions, &printer, false);
  if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), pointers, argument_problems)) return result;
  compiler.createDiagnostics(&printer, false);
  compiler.setVerboseOutputStream(log);
  compiler.createFileManager(make_source_files(request, prelude, files, result.log));
  context.setDiscardValueNames(request.emit.empty());

  TranslateAction action(context, result);
  if (!compiler.ExecuteAction(action)) result.module.reset();
  if (result.module) keep_inline_definitions(*result.module);
  if (result.module && options.has("-cruller-check-bounds")) set_flag(*result.module, lines_flag);
  return result;
}

}  // namespace

Translation translate_source(const wire::Request& request, const BuildOptions& options, const Target& target,
                             const wire::FileSource& files, llvm::LLVMContext& context) {
  const std::string prelude = make_prelude(request, target);
  Translation first = translate_after(prelude, request, options, target, files, context);
  // One error may hide another, so Beignet's dialect gets two more tries.
  std::string allowances;
  std::string log = first.log;
  for (int tries = 0; tries < 2 && !first.module; ++tries) {
    const std::string more = declare_later_functions(log);
    if (more.empty()) break;
    Translation again = translate_after(prelude + (allowances += more), request, options, target, files, context);
    if (again.module) return again;
    log = std::move(again.log);
  }
  return first;
}

}  // namespace cruller::jit
