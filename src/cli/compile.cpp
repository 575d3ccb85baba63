#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/machine.h"
#include "cli/output.h"
#include "runtime/build/compiler.h"

namespace cruller::cli {

int compile(const Arguments& arguments) {
  const std::vector<const Target*> targets = choose_targets(arguments.selection.targets);
  if (targets.size() > 1) throw UsageError("compile takes one target");
  const std::string& path = arguments.files.front();
  const Target& target = *(targets.empty() ? native_targets() : targets).front();
  wire::Request request = request_for_file(path, read_input(path), arguments.options, target);
  request.emit = arguments.emit;
  request.source_name = path;

  cache::Headers headers;
  protect_input(path, arguments.output);
  const build::Compiled compiled = build::Compiler().compile(request, headers, [] {});
  for (const cache::Lookup& lookup : compiled.lookups) protect_input(lookup.path, arguments.output);
  const wire::Response& response = compiled.response;
  std::fputs(response.log.c_str(), stderr);
  if (arguments.output.empty()) std::fwrite(response.emitted.data(), 1, response.emitted.size(), stdout);
  if (!response.ok) return 1;
  if (!arguments.emit.empty() && response.emitted.empty()) {
    throw UsageError("the compiler has no stage '", arguments.emit, "' for ", target.name);
  }
  if (!arguments.output.empty())
    replace_file(arguments.output, arguments.emit.empty() ? response.binary : response.emitted, less_umask(0666));
  return 0;
}

}  // namespace cruller::cli
