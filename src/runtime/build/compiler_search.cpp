#include "runtime/build/compiler_search.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "common/build_id.h"
#include "common/error.h"
#include "common/files.h"
#include "common/settings.h"
#include "common/text.h"

extern "C" const char cruller_compiler_folders[];
// Cruller::compiler defines these.
extern "C" [[gnu::weak, gnu::visibility("default")]] const char cruller_compiler_image[];
extern "C" [[gnu::weak, gnu::visibility("default")]] const size_t cruller_compiler_image_size;

namespace cruller::build {
namespace {

constexpr std::string_view service_prefix = "unix:";

/// The shared library or the program that holds this code.
std::string own_file() {
  Dl_info self{};
  Dl_info program{};
  if (dladdr(reinterpret_cast<void*>(&own_file), &self) && self.dli_fname &&
      dladdr(reinterpret_cast<void*>(getauxval(AT_PHDR)), &program) && self.dli_fbase != program.dli_fbase) {
    return self.dli_fname;
  }
  char path[PATH_MAX];
  const ssize_t size = readlink("/proc/self/exe", path, sizeof path);
  return {path, size > 0 ? static_cast<size_t>(size) : 0};
}

LocalCompiler open_compiler(const std::string& path) {
  LocalCompiler compiler{path, {}, {}, {}};
  if (access(path.c_str(), X_OK) != 0) {
    compiler.absence = concat("cannot run the compiler ", path, ": ", system_cause());
  } else if (const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)}) {
    compiler.id = elf_build_id(read_at(file.get(), 0, elf_head_size));
  }
  return compiler;
}

LocalCompiler search_for_compiler() {
  const std::string self = own_file();
  struct stat own{};
  stat(self.c_str(), &own);
  std::vector<std::string> folders;
  if (!self.empty()) {
    for (const char* tail : {"", "/../bin", "/../../bin"}) folders.push_back(folder_of(self) + tail);
  }
  const char* path_variable = secure_getenv("PATH");
  for (std::string& folder : split(concat(cruller_compiler_folders, ":", path_variable ? path_variable : ""), ':')) {
    if (folder.starts_with('/')) folders.push_back(std::move(folder));
  }
  for (const std::string& folder : folders) {
    const std::string path = folder + "/cruller-compiler";
    struct stat file{};
    if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) continue;
    // Nobody asked for this file, and anyone can make a folder where a build tree in /tmp once was.
    if (file.st_uid != 0 && file.st_uid != geteuid() && file.st_uid != own.st_uid) continue;
    if (LocalCompiler compiler = open_compiler(path); compiler.absence.empty()) return compiler;
  }
  return {{}, {}, {}, "no cruller-compiler was found (install it, or set CRULLER_COMPILER to its path)"};
}

}  // namespace

LocalCompiler find_local_compiler() {
  const std::string choice = setting(Setting::compiler);
  if (choice == "none") return {{}, {}, {}, "the compiler is turned off (CRULLER_COMPILER=none)"};
  if (!choice.empty() && !choice.starts_with(service_prefix)) return open_compiler(choice);
  if (&cruller_compiler_image_size) {
    const std::string_view image(cruller_compiler_image, cruller_compiler_image_size);
    return {"inside this program", image, elf_build_id(image.substr(0, elf_head_size)), {}};
  }
  return search_for_compiler();
}

std::string configured_service() {
  const std::string choice = setting(Setting::compiler);
  return choice.starts_with(service_prefix) ? choice.substr(service_prefix.size()) : "";
}

}  // namespace cruller::build
