// What cruller_embed_kernels() runs. For `-o kernels.c blur.cl` it writes kernels.c, kernels.h, which declares
// `kernels_blur` and `kernels_options`, and kernels.d, which tells a build system what was read.
#include <filesystem>
#include <set>

#include "cache/bundle.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/parallel.h"
#include "common/facts.h"
#include "runtime/build/compiler.h"
#include "runtime/build/job.h"

namespace cruller::cli {
namespace {

std::string c_name(const std::string& path) {
  std::string name = std::filesystem::path(path).stem();
  std::ranges::replace_if(name, [](unsigned char c) { return !std::isalnum(c); }, '_');
  return name;
}

/// Ends in a zero, which its size does not count. Compilers limit the length of a string, but not of a list.
std::string c_array(std::string_view declaration, std::string_view bytes) {
  std::string text = concat(declaration, "[] = {");
  for (size_t i = 0; i < bytes.size(); ++i)
    text += concat(i % 24 ? "" : "\n  ", static_cast<int>(static_cast<signed char>(bytes[i])), ",");
  return text + "0};\n";
}

std::string make_escaped(const std::string& path) {
  std::string text;
  for (const char c : std::filesystem::absolute(path).string())
    text += concat(c == ' ' || c == '#' ? "\\" : c == '$' ? "$" : "", c);
  return text;
}

cache::Entry compile_to_embed(const std::string& path, wire::Request request) {
  request.source_name = path;  // It is no part of the key.
  cache::Headers headers;
  const build::Compiled compiled = build::Compiler().compile(build::with_seed(request), headers, [] {});
  if (!compiled.response.log.empty()) tell(path, " for ", request.target, ":\n", compiled.response.log);
  if (!compiled.response.ok) throw Error("cannot compile ", path);
  if (!compiled.response.cacheable)
    throw Error(path, " uses __DATE__, __TIME__ or __TIMESTAMP__, so it cannot be embedded");
  return cache::make_entry(request, compiled.response, compiled.lookups, compiled.compiler_id);
}

/// The variants that the recordings ask for, of whichever of the programs has a kernel that their facts fit.
std::vector<cache::Entry> compile_variants(std::span<const cache::Recipe> recorded,
                                           std::span<const cache::Entry> programs, unsigned jobs) {
  std::vector<ProgramBinary> binaries;
  for (const cache::Entry& entry : programs) binaries.push_back(entry.binary_of(entry.unpack_product()));
  std::vector<wire::Request> requests;
  for (const cache::Recipe& recipe : recorded) {
    if (recipe.request.action != Action::specialise) continue;
    const std::string_view facts = facts_in(recipe.request.options);
    const size_t before = requests.size();
    std::string cause;
    for (const ProgramBinary& binary : binaries) {
      try {
        requests.push_back(carry_variant_over(facts, binary));
      } catch (const Error& error) {
        cause = error.what();
      }
    }
    if (requests.size() == before) tell("cruller: skipping the variant ", facts, ": ", cause);
  }
  std::vector<cache::Entry> entries(requests.size());
  in_parallel(requests.size(), jobs, [&](size_t index) {
    entries[index] = compile_to_embed(concat("the variant ", facts_in(requests[index].options)), requests[index]);
  });
  return entries;
}

}  // namespace

int embed(const Arguments& arguments) {
  const std::vector<std::string>& names = arguments.selection.targets;
  const std::vector<const Target*> targets = choose_targets(names.empty() ? std::vector<std::string>{"cpu"} : names);
  const std::string prefix = c_name(arguments.output);
  if (!arguments.output.ends_with(".c") || !std::isalpha(static_cast<unsigned char>(prefix[0]))) {
    throw UsageError("the output's name must start with a letter and end in .c, unlike '", arguments.output, "'");
  }
  const std::string notice = "/* Written by `cruller embed`. */\n";
  std::string header = notice + "#pragma once\n\n#include <stddef.h>\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
  // Without a version, Khronos's header prints a message in the host's build.
  std::string code = concat(notice, "#ifndef CL_TARGET_OPENCL_VERSION\n#define CL_TARGET_OPENCL_VERSION 300\n#endif\n",
                            "#include <cruller/cruller.h>\n\n#include \"",
                            std::filesystem::path(arguments.output).stem().string(), ".h\"\n\n");
  std::set<std::string> defined;
  const auto define = [&](const std::string& name, std::string_view bytes) {
    if (!defined.insert(name).second) throw UsageError("two things would be named ", name, "; rename one file");
    header += concat("extern const char ", name, "[];\nextern const size_t ", name, "_size;\n");
    code += concat(c_array("const char " + name, bytes), "const size_t ", name, "_size = ", bytes.size(), ";\n\n");
  };
  define(prefix + "_options", arguments.options);

  std::vector<wire::Request> requests;
  std::vector<std::string> paths;
  std::vector<cache::Recipe> recorded;
  for (const std::string& path : arguments.files) {
    const std::string source = read_input(path);
    if (source.starts_with(cache::recording_magic)) {
      std::ranges::move(cache::read_recording(source, path), std::back_inserter(recorded));
      continue;
    }
    paths.push_back(path);
    define(concat(prefix, "_", c_name(path)), source);
    for (const Target* target : targets) requests.push_back(request_for_file(path, source, arguments.options, *target));
  }
  if (paths.empty()) throw UsageError("embed needs kernel files; a recording only adds their variants");
  std::vector<cache::Entry> entries(requests.size());
  in_parallel(requests.size(), job_count(arguments),
              [&](size_t index) { entries[index] = compile_to_embed(paths[index / targets.size()], requests[index]); });
  std::ranges::move(compile_variants(recorded, entries, job_count(arguments)), std::back_inserter(entries));

  std::set<std::string> read(arguments.files.begin(), arguments.files.end());
  for (cache::Entry& entry : entries) {
    for (const cache::Lookup& lookup : entry.lookups) {
      if (lookup.content) read.insert(lookup.path);
    }
    // The headers are compiled into the program, as a C file's are: no file where it runs has a say.
    entry.lookups.clear();
  }
  std::string dependencies = make_escaped(arguments.output) + ":";
  for (const std::string& path : read) dependencies += " " + make_escaped(path);
  code += concat(c_array("static const char bundle", cache::write_bundle(std::move(entries))),
                 "\n__attribute__((constructor(101))) static void add_bundle(void) {\n"
                 "  cruller_add_bundle(bundle, sizeof bundle - 1);\n}\n");

  const std::string stem = arguments.output.substr(0, arguments.output.size() - 1);
  for (const std::string& path : read) {
    for (const char* ending : {"c", "h", "d"}) protect_input(path, stem + ending);
  }
  replace_file(stem + "h", header + "\n#ifdef __cplusplus\n}\n#endif\n", less_umask(0666));
  replace_file(stem + "d", dependencies + "\n", less_umask(0666));
  replace_file(arguments.output, code, less_umask(0666));
  return 0;
}

}  // namespace cruller::cli
