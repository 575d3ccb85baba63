#include "common/c_library.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

namespace cruller {
namespace {

// GNU's strerror_r returns the text, and POSIX's a status.
[[maybe_unused]] const char* text_from(const char* result, const char*) { return result; }
[[maybe_unused]] const char* text_from(int status, const char* buffer) {
  return status == 0 ? buffer : "Unknown error";
}

}  // namespace

std::string error_text(int code) {
  char buffer[128];
  return text_from(strerror_r(code, buffer, sizeof buffer), buffer);
}

std::string_view signal_name(int number) {
  constexpr std::pair<int, std::string_view> names[] = {
      {SIGHUP, "SIGHUP"},   {SIGINT, "SIGINT"},   {SIGQUIT, "SIGQUIT"}, {SIGILL, "SIGILL"},   {SIGTRAP, "SIGTRAP"},
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGKILL, "SIGKILL"}, {SIGSEGV, "SIGSEGV"},
      {SIGPIPE, "SIGPIPE"}, {SIGTERM, "SIGTERM"}, {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"}, {SIGSYS, "SIGSYS"}};
  for (const auto& [known, name] : names) {
    if (known == number) return name;
  }
  return {};
}

void close_descriptors_from(posix_spawn_file_actions_t& actions, int first) {
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234
  posix_spawn_file_actions_addclosefrom_np(&actions, first);
#else
  const long end = std::clamp(sysconf(_SC_OPEN_MAX), 1024L, 65536L);
  for (int descriptor = first; descriptor < end; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) == 0) posix_spawn_file_actions_addclose(&actions, descriptor);
  }
#endif
}

}  // namespace cruller
