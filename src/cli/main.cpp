// The `cruller` command: its command line, and nothing else.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "cli/commands.h"
#include "common/files.h"
#include "common/settings.h"
#include "common/target.h"

namespace cruller::cli {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "cruller " CRULLER_VERSION);
    app_.require_subcommand(0, 1)->fallthrough();
    add_setting("--cache-dir", Setting::cache_dir, "The cache's folder, in place of CRULLER_CACHE_DIR");
    add_setting("--compiler", Setting::compiler, "The compiler, in place of CRULLER_COMPILER");
    std::string footer =
        "Exit status: 0 on success, 1 on failure, 2 on wrong use.\n\nTargets: native all cpu x86-64 arm64 gen cuda";
    for (const Target& target : all_targets()) footer += concat(" ", target.name);
    footer += "\n\nEnvironment:";
    for (const SettingInfo& info : all_settings()) {
      footer +=
          concat("\n  ", info.variable, std::string(28 - std::string_view(info.variable).size(), ' '), info.meaning);
    }
    add_building_commands();
    add_cache_commands();
    add_service_commands();
    add_fleet_commands();
    app_.footer(footer);
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : 2;
    }
    if (chosen_) return chosen_(arguments_);
    std::fputs(app_.help().c_str(), stderr);
    return 2;
  }

 private:
  void add_building_commands() {
    add("warm", warm, "Compile kernel files and recordings into the cache");
    files("Kernel files (OpenCL C, .spv or .bc), and recordings from `cruller record`");
    build_options();
    targets("The targets to build for. Default: as recorded, or for a kernel file, this machine's");
    flag("--rebuild", arguments_.rebuild, "Rebuild all that the cache holds with the present compiler");
    jobs();
    flag("-q,--quiet", arguments_.quiet, "Show no progress");
    json();

    add("record", record, "Run a program, and capture each of its builds with the headers that it read");
    output("The recording to write")->required();
    flag("--append", arguments_.append, "Keep what the recording already holds");
    command_->add_option("command", arguments_.files, "The program and its arguments, after --")->required();

    add("bundle", bundle, "Compile recordings and kernel files into a sealed bundle that holds exactly those builds");
    files("Recordings from `cruller record`, and kernel files")->required();
    output("The bundle to write")->required();
    build_options();
    targets("The targets to build for. Default: as recorded, or for a kernel file, this machine's");
    jobs();
    flag("-q,--quiet", arguments_.quiet, "Show no progress");
    json();

    add("check", check, "Check that bundles serve every build of recordings, on a machine with nothing else");
    files("Bundles, and recordings or kernel files")->required();
    build_options();
    targets("The machine's targets. Default: as recorded, or for a kernel file, this machine's");
    flag("--with-headers", arguments_.with_headers, "The machine has the kernels' headers");
    flag("-q,--quiet", arguments_.quiet, "Show only what fails");
    json();

    add("compile", compile, "Compile one file past the cache, to check it or to see a stage of the compiler");
    CLI::Option* kernel_file = files("The kernel file")->expected(1);
    build_options();
    targets("The target. Default: this machine's");
    CLI::Option* stage =
        command_->add_option("--emit", arguments_.emit, "A stage to print, such as source, optimised or asm");
    command_->add_option("--print-after", arguments_.print_after, "Print the IR that this pass leaves")
        ->excludes(stage);
    command_->add_flag("--list-passes", arguments_.list_passes, "Print the target's passes, in order")
        ->excludes(kernel_file);
    command_->add_flag("--time-passes", arguments_.time_passes, "Say how long each pass took, on standard error");
    output("Where to write the program binary, or with --emit the stage");

    add("embed", embed, "Compile kernel files into C source that holds them and their bundle");
    files("Kernel files, and any recordings whose variants of them to carry too")->required();
    build_options();
    targets("The targets to build for. Default: every CPU target");
    output("The C file to write; a header is written beside it")->required();
    jobs();
  }

  void add_cache_commands() {
    add("list", list, "List the entries of the cache, or of bundles and recordings");
    files("Bundles and recordings. Default: the cache");
    selection();
    json();

    add("stats", stats, "Show the cache's place, size and entries by target, and a fleet's counts");
    flag("--prometheus", arguments_.prometheus, "Report the fleet's counts alone, in Prometheus's text format");
    json();

    add("verify", verify, "Check every byte of the cache, or of bundles and recordings");
    files("Bundles and recordings. Default: the cache");
    flag("--repair", arguments_.repair, "Drop what is damaged from the cache, and keep the rest");
    json();

    add("clear", clear, "Remove all entries, or those that match");
    selection();
    command_->add_flag("--all")
        ->description("Remove all entries, as with no other option")
        ->excludes("--target", "--key", "--older-than");
    json();

    add("export", export_bundle, "Write the cache's entries as a sealed bundle");
    command_->add_option("-o,--output,bundle", arguments_.output, "The bundle to write")->required();
    selection();
    json();

    add("import", import_bundles, "Add the entries of bundles to the cache");
    files("Bundles")->required();
    json();
  }

  void add_service_commands() {
    add("serve", serve, "Run the compiler as a service, for clients with CRULLER_COMPILER=unix:PATH");
    command_->add_option("--socket,path", arguments_.socket, "The socket to listen on. Default: the one from systemd");
    list_option("--allow-user", arguments_.allowed_users, "Users to serve, besides root and the service's own");
    list_option("--allow-group", arguments_.allowed_groups, "Groups whose members to serve");
    compile_limits();
    remote();
    trust();
    request();

    add("doctor", doctor, "Check the devices, the compiler, the cache and bundles, and say what to mend");
    command_->add_flag("--gpu-test", arguments_.gpu_test,
                       "Test the Intel GPU thoroughly, and print a report for a bug");
    remote();
    trust();
    sign();
    json();
  }

  void add_fleet_commands() {
    add("keygen", keygen, "Make a key that signs builds for a fleet");
    output("The secret key's file. The public key goes beside it, with .pub added")->required();

    add("push", push, "Sign the entries of the cache, or of bundles, and put them in a fleet's store");
    files("Bundles. Default: the cache");
    remote();
    sign()->required();
    selection();
    json();

    add("pull", pull, "Fetch the builds of recordings and kernel files from a fleet's store into the cache");
    files("Recordings and kernel files")->required();
    build_options();
    targets("The targets to fetch for. Default: as recorded, or for a kernel file, this machine's");
    remote();
    trust();
    request();
    jobs();
    flag("-q,--quiet", arguments_.quiet, "Show no progress");
    json();

    add("builder", builder, "Compile, sign and store what a fleet's boxes ask for through Redis");
    remote();
    sign()->required();
    compile_limits();
  }

  void compile_limits() {
    command_->add_option("--time-limit", arguments_.time_limit, "The seconds that one compile may take")
        ->check(CLI::Range(1, 86400))
        ->capture_default_str();
    command_->add_option("--memory-limit", arguments_.memory_limit, "The memory that one compile may take")
        ->capture_default_str();
    jobs();
  }
  void remote() {
    command_->add_option("--remote", arguments_.remote, "The store, as redis://HOST:PORT/DB or https://HOST/FOLDER");
    command_->add_option("--password-file", arguments_.password_file,
                         "A file whose first line is the store's password");
    command_->add_option("--ca-file", arguments_.ca_file,
                         "The certificates to trust for HTTPS, in place of the system's");
    command_
        ->add_option("--remote-timeout", arguments_.remote_timeout,
                     "The seconds that one exchange with the store may take")
        ->check(CLI::Range(0.01, 3600.0));
  }
  void trust() {
    command_->add_option("--trust", arguments_.trusted, "A file of public keys whose builds to run. It may be repeated")
        ->allow_extra_args(false);
  }
  CLI::Option* sign() {
    return command_->add_option("--sign", arguments_.signing_key, "The secret key from `cruller keygen`");
  }
  void request() {
    flag("--request", arguments_.request, "Send the source and headers of what the store lacks to its builders");
    command_->add_option("--wait", arguments_.builder_wait, "The seconds to wait for a builder's answer")
        ->check(CLI::Range(1, 86400))
        ->capture_default_str();
  }

  void add(const char* name, int (*function)(const Arguments&), const char* purpose) {
    command_ = app_.add_subcommand(name, purpose)->callback([this, function] { chosen_ = function; });
  }
  void add_setting(const char* name, Setting which, const char* meaning) {
    app_.add_option_function<std::string>(
        name, [which](const std::string& value) { set_setting(which, value); }, meaning);
  }
  CLI::Option* files(const char* meaning) { return command_->add_option("files", arguments_.files, meaning); }
  CLI::Option* output(const char* meaning) { return command_->add_option("-o,--output", arguments_.output, meaning); }
  void flag(const char* name, bool& value, const char* meaning) { command_->add_flag(name, value, meaning); }
  void list_option(const char* name, std::vector<std::string>& values, const char* meaning) {
    // An empty value, as from a shell variable that is not set, must not come to mean "all".
    const auto not_empty = [](const std::string& value) { return value.empty() ? "needs a value" : ""; };
    command_->add_option(name, values, meaning)->delimiter(',')->allow_extra_args(false)->check(not_empty);
  }
  void json() { flag("--json", arguments_.json, "Report as JSON"); }
  void jobs() {
    command_->add_option("-j,--jobs", arguments_.jobs, "Compiles at a time. Default: one a processor")
        ->check(CLI::Range(1, 1024));
  }
  void build_options() {
    command_->add_option("--options", arguments_.options, "Build options, as the program gives them to clBuildProgram");
  }
  void targets(const char* meaning) { list_option("--target,--device", arguments_.selection.targets, meaning); }
  void selection() {
    targets("Only entries for these targets, or kinds of device (cpu, gen, cuda)");
    list_option("--key", arguments_.selection.keys, "Only entries whose keys start so");
    command_
        ->add_option("--older-than", arguments_.selection.older_than,
                     "Only entries unused for this long, such as 30d, 12h, 5m or 90s")
        ->check([](const std::string& value) { return value.empty() ? "needs a value" : ""; });
  }

  CLI::App app_{"Manages Cruller's cache of compiled OpenCL kernels.", "cruller"};
  CLI::App* command_ = nullptr;
  Arguments arguments_;
  int (*chosen_)(const Arguments&) = nullptr;
};

}  // namespace
}  // namespace cruller::cli

int main(int argc, char** argv) {
  try {
    const int status = cruller::cli::CommandLine().run(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout))
      throw cruller::Error("cannot write the output: ", cruller::system_cause());
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cruller: %s\n", error.what());
    return dynamic_cast<const cruller::cli::UsageError*>(&error) ? 2 : 1;
  }
}
