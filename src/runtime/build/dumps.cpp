#include "runtime/build/dumps.h"

#include <fcntl.h>

#include "common/build_options.h"
#include "common/files.h"

#include "runtime/build/compiler.h"

namespace cruller::build {
namespace {

struct Dump {
  std::string_view option;
  std::string_view stage;         ///< Of an executable.
  std::string_view object_stage;  ///< Of a compiled object or a library, which has no code yet.
};

constexpr Dump dumps[] = {
    {"-dump-opt-asm=", "asm", ""},
    {"-dump-opt-llvm=", "optimised", "source"},
    {"-dump-spir-binary=", "bitcode", "bitcode"},
};

void write_dump(wire::Request request, std::string_view stage, const std::string& path, cache::Headers& headers) {
  if (stage.empty()) throw Error("only an executable has it");
  request.emit = stage;
  const wire::Response response = Compiler().compile(request, headers, [] {}).response;
  if (!response.ok) throw Error("the program no longer builds");
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file || !write_all(file.get(), response.emitted)) throw Error(system_cause());
}

}  // namespace

std::string write_dumps(const wire::Request& request, cache::Headers& headers) {
  if (request.options.find("-dump-") == std::string::npos) return {};
  const BuildOptions options = parse_build_options(request.options, request.action);
  const bool is_object = request.action == Action::compile || options.has("-create-library");
  std::string problems;
  for (const Dump& dump : dumps) {
    for (const std::string& path : options.values(dump.option)) {
      try {
        write_dump(request, is_object ? dump.object_stage : dump.stage, path, headers);
      } catch (const Error& error) {
        problems += concat("warning: cannot write ", path, ": ", error.what(), "\n");
      }
    }
  }
  return problems;
}

}  // namespace cruller::build
