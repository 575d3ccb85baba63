// What the command line names: targets, entries, files and the cache.
#pragma once

#include <string>
#include <vector>

#include "cache/recipe.h"
#include "cache/store.h"
#include "cli/commands.h"
#include "common/target.h"

namespace cruller::cli {

/// Each name is a target's, a kind of device (`cpu`, `gen`) for all its targets, `native` or `all`.
std::vector<const Target*> choose_targets(const std::vector<std::string>& names);

/// A Selection, checked.
class Filter {
 public:
  explicit Filter(const Selection& selection);
  bool takes_all() const { return targets_.empty() && keys_.empty() && used_before_ == INT64_MAX; }
  bool takes(const cache::Row& row) const;

 private:
  std::vector<const Target*> targets_;
  std::vector<std::string> keys_;
  int64_t used_before_ = INT64_MAX;
};

/// The writable cache, with a command's patience for locks.
cache::Store open_store();

/// Those that the filter takes, oldest first, each with its provenance if the cache has its source. Throws Error on
/// damage, or if there is none.
std::vector<cache::Entry> entries_to_ship(const cache::Store& store, const Filter& filter);

/// A bundle, a recording or a kernel file, whole.
std::string read_input(const std::string& path);
/// Throws UsageError if the two paths lead to one file.
void protect_input(const std::string& input, const std::string& output);
/// The build of a kernel file, as a host would ask for it.
wire::Request request_for_file(const std::string& path, std::string_view content, const std::string& options,
                               const Target& target);

unsigned job_count(const Arguments& arguments);

}  // namespace cruller::cli
