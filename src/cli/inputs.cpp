#include "cli/inputs.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <thread>

#include "cache/bundle.h"
#include "cache/use_times.h"
#include "cli/machine.h"
#include "fleet/statement.h"
#include "runtime/build/job.h"

namespace cruller::cli {
namespace {

std::vector<const Target*> targets_named(const std::string& name) {
  if (name == "native") return native_targets();
  std::vector<const Target*> found;
  for (const Target& target : all_targets()) {
    const std::string_view kind = target.family == Family::cpu ? target.instruction_set : family_name(target.family);
    if (name == "all" || kind == (name == "cpu" ? own_instruction_set : name)) found.push_back(&target);
  }
  try {
    return found.empty() ? std::vector{&find_target(name)} : found;
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

int64_t microseconds_of(const std::string& age) {
  const std::map<std::string_view, int64_t> seconds = {
      {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"w", 7 * 86400}};
  uint32_t count = 0;
  const auto [end, problem] = std::from_chars(age.data(), age.data() + age.size(), count);
  const auto unit = seconds.find(end);
  if (problem != std::errc() || unit == seconds.end())
    throw UsageError("'", age, "' is not an age such as 30d, 12h, 5m or 90s");
  return std::min<int64_t>(count * unit->second, INT64_MAX / 1'000'000) * 1'000'000;
}

}  // namespace

std::vector<const Target*> choose_targets(const std::vector<std::string>& names) {
  std::vector<const Target*> targets;
  for (const std::string& name : names) {
    for (const Target* target : targets_named(name)) {
      if (std::ranges::find(targets, target) == targets.end()) targets.push_back(target);
    }
  }
  return targets;
}

Filter::Filter(const Selection& selection) : targets_(choose_targets(selection.targets)), keys_(selection.keys) {
  for (const std::string& key : keys_) {
    if (key.find_first_not_of("0123456789abcdef") != std::string::npos) {
      throw UsageError("'", key, "' is not a key; `cruller list` shows them");
    }
  }
  if (!selection.older_than.empty()) used_before_ = cache::microseconds_now() - microseconds_of(selection.older_than);
}

bool Filter::takes(const cache::Row& row) const {
  const std::string key = to_hex(row.entry.keys.request);
  return row.used < used_before_ &&
         (targets_.empty() || std::ranges::count(targets_, row.entry.target, &Target::name) > 0) &&
         (keys_.empty() ||
          std::ranges::any_of(keys_, [&](const std::string& start) { return key.starts_with(start); }));
}

cache::Store open_store() {
  const std::string folder = cache::configured_folder();
  if (folder.empty()) throw Error("there is no cache folder; give --cache-dir, or set CRULLER_CACHE_DIR");
  return {folder, std::chrono::seconds(10)};
}

std::vector<cache::Entry> entries_to_ship(const cache::Store& store, const Filter& filter) {
  std::vector<cache::Entry> entries;
  store.each([&](cache::Row& row) {
    if (!row.damage.empty())
      throw Error(store.path(), ": ", row.damage, "; run `cruller verify --repair`, and warm it again");
    if (!filter.takes(row) || row.entry.is_dropped_variant()) return;
    if (!row.recipe.empty()) {
      const cache::Recipe recipe = cache::read_recipe(row.recipe);
      fleet::attach_provenance(row.entry, recipe.request, recipe.headers());
    }
    entries.push_back(std::move(row.entry));
  });
  if (entries.empty())
    throw Error(store.path(), filter.takes_all() ? " is empty" : " has no such entries", "; see `cruller warm`");
  return entries;
}

std::string read_input(const std::string& path) { return read_whole_file(path, size_t{2} << 30); }

void protect_input(const std::string& input, const std::string& output) {
  std::error_code absent;
  if (std::filesystem::equivalent(input, output, absent))
    throw UsageError("writing ", output, " would overwrite the input ", input, "; choose another output");
}

wire::Request request_for_file(const std::string& path, std::string_view content, const std::string& options,
                               const Target& target) {
  if (content.starts_with(cache::bundle_magic))
    throw Error(path, " is a bundle, which holds no source; see `cruller import`");
  if (content.size() > limits::source_size)
    throw Error(path, " is larger than the limit of ", limits::source_size >> 20, " MiB");
  try {
    return build::make_request(Action::build, wire::language_of_file(path, content), content, options, target);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

unsigned job_count(const Arguments& arguments) {
  return arguments.jobs ? arguments.jobs : std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace cruller::cli
