#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/machine.h"
#include "cli/output.h"
#include "common/settings.h"
#include "runtime/build/compiler.h"
#include "runtime/build/job.h"

namespace cruller::cli {
namespace {

int list_passes(const Target& target) {
  wire::Request request;
  request.target = target.name;
  request.emit = wire::passes_stage;
  cache::Headers headers;
  const wire::Response response = build::Compiler().compile(request, headers, [] {}).response;
  if (response.emitted.empty()) throw Error("the compiler cannot list its passes. ", response.log);
  std::fputs(response.emitted.c_str(), stdout);
  return 0;
}

std::string binary_for_host(const wire::Response& response) {
  ProgramBinary binary = read_program_binary(response.binary);
  if (specialising() != Specialising::off) binary.seed = read_seed(response.emitted);
  return write_program_binary(binary);
}

}  // namespace

int compile(const Arguments& arguments) {
  const std::vector<const Target*> targets = choose_targets(arguments.selection.targets);
  if (targets.size() > 1) throw UsageError("compile takes one target");
  const Target& target = *(targets.empty() ? native_targets() : targets).front();
  if (arguments.list_passes) return list_passes(target);
  if (arguments.files.empty()) throw UsageError("compile needs a kernel file, or --list-passes");
  const std::string& path = arguments.files.front();
  const std::string options = arguments.options + (arguments.time_passes ? " -cruller-time-passes" : "");
  wire::Request request = request_for_file(path, read_input(path), options, target);
  request.emit = arguments.print_after.empty() ? arguments.emit : concat(wire::after_pass, arguments.print_after);
  request.source_name = path;

  cache::Headers headers;
  protect_input(path, arguments.output);
  const build::Compiled compiled =
      build::Compiler().compile(request.emit.empty() ? build::with_seed(request) : request, headers, [] {});
  for (const cache::Lookup& lookup : compiled.lookups) protect_input(lookup.path, arguments.output);
  const wire::Response& response = compiled.response;
  std::fputs(response.log.c_str(), stderr);
  if (arguments.output.empty() && !request.emit.empty())
    std::fwrite(response.emitted.data(), 1, response.emitted.size(), stdout);
  if (!response.ok) return 1;
  if (!request.emit.empty() && response.emitted.empty()) {
    throw UsageError("the compiler has no stage '", request.emit, "' for ", target.name);
  }
  if (!arguments.output.empty())
    replace_file(arguments.output, request.emit.empty() ? binary_for_host(response) : response.emitted,
                 less_umask(0666));
  return 0;
}

}  // namespace cruller::cli
