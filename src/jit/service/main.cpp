// cruller-compiler. A runtime starts it with --worker; given a file, it compiles in this process, for a debugger.
#include <cstdio>
#include <cstdlib>
#include <map>

#include "common/limits.h"
#include "common/packing.h"
#include "common/target.h"
#include "jit/library/link.h"
#include "jit/pipeline/pipeline.h"
#include "jit/service/compile.h"
#include "jit/service/worker.h"

namespace cruller::jit {
namespace {

constexpr const char* usage =
    "usage: cruller-compiler FILE.cl [--target TARGET] [--options OPTIONS] [--emit STAGE] [-o OUTPUT]\n"
    "                        [--print-after PASS] [--skip-pass PASS] [--compress]\n"
    "       cruller-compiler FILE.ll --run-pass PASS [--target TARGET]\n"
    "       cruller-compiler --write-library OUTPUT\n"
    "       cruller-compiler --version\n"
    "Programs start this compiler by themselves. `cruller compile` is the command for people.\n";

int compile_file(const std::vector<std::string>& arguments) {
  wire::Request request;
  request.target = "x86-64-v3";
  std::string output, printed_pass, only_pass, skipped_pass;
  bool compresses = false;
  const std::map<std::string, std::string*> values = {
      {"--target", &request.target},    {"--options", &request.options}, {"--emit", &request.emit},     {"-o", &output},
      {"--print-after", &printed_pass}, {"--run-pass", &only_pass},      {"--skip-pass", &skipped_pass}};
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (const auto value = values.find(arguments[i]); value != values.end() && i + 1 < arguments.size()) {
      *value->second = (arguments[i] == "--options" ? request.options + " " : "") + arguments[i + 1];
      ++i;
    } else if (arguments[i] == "--compress") {
      compresses = true;
    } else if (request.source_name.empty() && !arguments[i].starts_with('-')) {
      request.source_name = arguments[i];
    } else {
      throw Error("unexpected argument '", arguments[i], "'; see --help");
    }
  }
  if (request.source_name.empty()) throw Error("no file to compile; see --help");
  request.source = read_whole_file(request.source_name, limits::source_size);
  if (!only_pass.empty()) {
    CodeOptions options;
    options.print_after = only_pass;
    options.skipped_pass = skipped_pass;
    std::fputs(run_one_pass(request.source, find_target(request.target), options).c_str(), stdout);
    return 0;
  }
  if (!printed_pass.empty()) request.emit = concat(wire::after_pass, printed_pass);
  if (!skipped_pass.empty()) request.options += " -cruller-skip-pass=" + skipped_pass;
  request.language = wire::language_of_file(request.source_name, request.source);

  const wire::Response response =
      compile(request, [](const std::string& path) { return read_regular_file(path, limits::source_size); });
  std::fputs(response.log.c_str(), stderr);
  if (output.empty()) std::fwrite(response.emitted.data(), 1, response.emitted.size(), stdout);
  const std::string& result = request.emit.empty() ? response.binary : response.emitted;
  if (response.ok && !output.empty()) replace_file(output, compresses ? pack(result) : result, 0644);
  return response.ok ? 0 : 1;
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments[0] == "--help") {
    std::fputs(usage, arguments.empty() ? stderr : stdout);
    return arguments.empty() ? 2 : 0;
  }
  if (arguments[0] == "--version") {
    std::printf("cruller-compiler %s (%s)\n", CRULLER_VERSION, own_compiler_id().c_str());
    return 0;
  }
  if (arguments[0] == "--write-library" && arguments.size() == 2) {
    replace_file(arguments[1], packed_library(), 0644);
    return 0;
  }
  if (arguments[0] == "--worker") {
    run_worker(arguments.size() > 1 ? std::strtoull(arguments[1].c_str(), nullptr, 10) : limits::compile_memory);
  }
  return compile_file(arguments);
}

}  // namespace
}  // namespace cruller::jit

int main(int argc, char** argv) {
  try {
    return cruller::jit::run({argv + 1, argv + argc});
  } catch (const cruller::Error& error) {
    std::fprintf(stderr, "cruller-compiler: %s\n", error.what());
    return 2;
  }
}
