// The subcommands of `cruller`. Each returns the exit status, or throws: UsageError for status 2, Error for 1.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/error.h"
#include "common/limits.h"

namespace cruller::cli {

struct UsageError : Error {
  using Error::Error;
};

/// Which entries a command is about. Each part that is given must match.
struct Selection {
  std::vector<std::string> targets;  ///< Or kinds of device, as choose_targets takes them.
  std::vector<std::string> keys;     ///< Each may be a key's first digits.
  std::string older_than;            ///< Since the last use.
};

/// What the command line gave. Each command reads its own part.
struct Arguments {
  std::vector<std::string> files;
  std::string output;
  std::string options;
  Selection selection;
  bool json = false;
  bool quiet = false;
  unsigned jobs = 0;  ///< 0 for one a processor.

  bool rebuild = false;
  bool append = false;
  bool repair = false;
  bool with_headers = false;
  bool gpu_test = false;
  std::string emit;
  std::string print_after;
  bool list_passes = false;
  bool time_passes = false;

  std::string socket;
  std::vector<std::string> allowed_users;
  std::vector<std::string> allowed_groups;
  unsigned time_limit = limits::compile_seconds;
  std::string memory_limit = "4G";

  std::string remote;
  std::vector<std::string> trusted;
  std::string signing_key;
  std::string password_file;
  std::string ca_file;
  std::optional<double> remote_timeout;  ///< In seconds.
  bool request = false;
  unsigned builder_wait = 120;  ///< In seconds.
  bool prometheus = false;
};

int warm(const Arguments& arguments);
int record(const Arguments& arguments);
int list(const Arguments& arguments);
int stats(const Arguments& arguments);
int verify(const Arguments& arguments);
int clear(const Arguments& arguments);
int bundle(const Arguments& arguments);
int check(const Arguments& arguments);
int export_bundle(const Arguments& arguments);
int import_bundles(const Arguments& arguments);
int compile(const Arguments& arguments);
int embed(const Arguments& arguments);
int serve(const Arguments& arguments);
int keygen(const Arguments& arguments);
int push(const Arguments& arguments);
int pull(const Arguments& arguments);
int builder(const Arguments& arguments);
int doctor(const Arguments& arguments);
int gpu_test(const Arguments& arguments);

}  // namespace cruller::cli
