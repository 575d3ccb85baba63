#include "jit/manager/run.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/Format.h>

#include <chrono>

namespace cruller::jit {
namespace {

constexpr std::string_view binary_mark = "\n; binary: ";

void verify_after(const Pass& pass, const llvm::Module& module) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream))
    throw Error("internal error: the pass ", pass.name, " made invalid code: ", problems);
}

}  // namespace

bool run_table(Job& job, std::span<const Pass> passes) {
  const CodeOptions& options = job.options;
  llvm::raw_string_ostream emitted(job.report.emitted), times(job.report.times);
  for (const Pass& pass : passes) {
    if (!job.target.has(pass.needs)) continue;
    const auto start = std::chrono::steady_clock::now();
    if (pass.name != options.skipped_pass && (options.optimise || !pass.is_optional)) pass.run(job, pass);
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    if (options.times_passes) times << llvm::format("%10.3f ms  ", taken.count()) << pass.name << "\n";
    if (options.verifies) verify_after(pass, job.module);
    if (!pass.stage.empty() && options.emit == pass.stage) emitted << job.module;
    if (options.print_after != pass.name) continue;
    emitted << job.module << binary_mark << llvm::encodeBase64(encode(job.binary)) << "\n";
    return false;
  }
  return true;
}

std::optional<ProgramBinary> binary_in_text(std::string_view text) {
  const size_t at = text.rfind(binary_mark);
  if (at == std::string_view::npos) return std::nullopt;
  std::vector<char> bytes;
  if (llvm::errorToBool(llvm::decodeBase64(llvm::StringRef(text.substr(at + binary_mark.size())).trim(), bytes)))
    throw Error("the comment that ends the IR is damaged");
  return decode<ProgramBinary>({bytes.data(), bytes.size()}, "the comment that ends the IR");
}

}  // namespace cruller::jit
