#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "support/folders.h"

namespace cruller::test {

inline constexpr uid_t nobody = 65534;

struct Launching {
  /// Added to the test's own environment, from which every CRULLER_* variable is taken out.
  std::map<std::string, std::string> environment;
  std::filesystem::path folder;
  /// As `nobody` if the test runs as root, and with no other variables than those above.
  bool as_stranger = false;
};

struct Ended {
  int status = 0;  ///< As a shell gives it.
  std::string out;
  std::string err;
};

/// A program that runs until it is waited for. If it never is, it is killed.
class Process {
 public:
  explicit Process(const std::vector<std::string>& words, const Launching& how = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  void signal(int number) const;
  /// Throws if standard error does not come to hold `text` in a generous time.
  void await_message(std::string_view text) const;
  Ended wait();

 private:
  TempDir streams_;
  pid_t id_ = 0;
};

inline Ended run_program(const std::vector<std::string>& command, const Launching& how = {}) {
  return Process(command, how).wait();
}

/// How often `part` occurs in `text`.
size_t occurrences(std::string_view text, std::string_view part);

}  // namespace cruller::test
