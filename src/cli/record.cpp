#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "common/settings.h"

namespace cruller::cli {
namespace {

/// Returns the status as a shell would. A kiosk program runs until it is told to stop, so such signals go to it alone.
int run_recorded(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD}) sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &before);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int problem = posix_spawnp(&child, words[0], nullptr, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  errno = problem;
  if (problem) throw Error("cannot run ", command[0], ": ", system_cause());
  int status = 0;
  for (siginfo_t info{}; waitpid(child, &status, WNOHANG) == 0;) {
    // What the terminal sends has reached the program already.
    if (sigwaitinfo(&awaited, &info) > 0 && info.si_signo != SIGCHLD && info.si_code != SI_KERNEL)
      kill(child, info.si_signo);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

struct DraftRecording {
  explicit DraftRecording(const std::string& output) : path(std::filesystem::absolute(output).string() + ".XXXXXX") {
    if (std::filesystem::is_directory(output)) throw Error("cannot write ", output, ": it is a folder");
    if (!Descriptor(mkostemp(path.data(), O_CLOEXEC))) throw Error("cannot write ", output, ": ", system_cause());
  }
  ~DraftRecording() { unlink(path.c_str()); }
  std::string path;
};

}  // namespace

int record(const Arguments& arguments) {
  std::string earlier;
  if (arguments.append && std::filesystem::exists(arguments.output)) earlier = read_input(arguments.output);
  cache::read_recording(earlier, arguments.output);

  const DraftRecording draft(arguments.output);
  setenv("CRULLER_RECORD", draft.path.c_str(), 1);
  for (const SettingInfo& info : all_settings()) {  // Such as --cache-dir.
    if (const std::string value = setting(info.setting); !value.empty()) setenv(info.variable, value.c_str(), 1);
  }
  const int status = run_recorded(arguments.files);
  const std::string captured = read_input(draft.path);
  if (captured.empty()) {
    tell("cruller: ", arguments.files[0], " built no program with Cruller, so ", arguments.output, " was not written");
    return status ? status : 1;
  }
  const std::vector<cache::Recipe> recipes = cache::read_recording(earlier + captured, arguments.output);
  std::string bytes;
  for (const cache::Recipe& recipe : recipes) bytes += cache::write_record(recipe);
  replace_file(arguments.output, bytes, less_umask(0666));
  const size_t variants = std::ranges::count(recipes, Action::specialise,
                                             [](const cache::Recipe& recipe) { return recipe.request.action; });
  tell("cruller: ", arguments.output, " holds ", count_of(recipes.size() - variants, "build", "builds"),
       variants ? " and " + count_of(variants, "variant", "variants") : "");
  return status;
}

}  // namespace cruller::cli
