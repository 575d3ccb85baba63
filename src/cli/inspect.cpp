// list, stats and verify.
#include <filesystem>
#include <map>

#include "cache/bundle.h"
#include "cli/commands.h"
#include "cli/fleet_options.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "common/facts.h"
#include "runtime/build/compiler.h"

namespace cruller::cli {
namespace {

/// A bundle's entries, or what a recording's would be. Throws Error on any damage.
std::vector<cache::Row> rows_of_file(const std::string& path) {
  const std::string bytes = read_input(path);
  std::vector<cache::Row> rows;
  if (!bytes.starts_with(cache::recording_magic)) {
    for (cache::Entry& entry : cache::Bundle::in_memory(bytes, path).entries()) {
      cache::check_entry(entry);
      rows.emplace_back().size = cache::write_entry(entry).size();
      rows.back().entry = std::move(entry);
    }
    return rows;
  }
  for (const cache::Recipe& recipe : cache::read_recording(bytes, path)) {
    cache::Row& row = rows.emplace_back();
    row.size = cache::write_record(recipe).size();
    row.entry.keys = cache::keys_of(recipe.request);
    row.entry.target = recipe.request.target;
    row.entry.options = recipe.request.options;
    row.entry.kernels = kernel_of_facts(row.entry.facts());
    for (const wire::NamedText& file : recipe.files) row.entry.lookups.push_back({file.name, hash(file.text)});
  }
  return rows;
}

Json row_as_json(const cache::Row& row) {
  const cache::Entry& entry = row.entry;
  Json headers = Json::array();
  for (const cache::Lookup& lookup : entry.lookups) {
    if (lookup.content) headers.push_back(lookup.path);
  }
  Json json = {{"key", to_hex(entry.keys.request)},
               {"target", entry.target},
               {"kernels", entry.kernels},
               {"options", entry.options},
               {"headers", headers},
               {"compiler", entry.compiler},
               {"size", row.size}};
  if (!entry.facts().empty()) json.update({{"variant", entry.facts()}, {"dropped", entry.is_dropped_variant()}});
  if (row.created) json.update({{"created", time_in_words(row.created)}, {"used", time_in_words(row.used)}});
  return json;
}

std::string kernels_in_words(const cache::Entry& entry) {
  if (!entry.facts().empty())
    return concat(kernel_of_facts(entry.facts()), entry.is_dropped_variant() ? " (dropped variant)" : " (variant)");
  return entry.kernels.size() > 40 ? entry.kernels.substr(0, 37) + "..." : entry.kernels;
}

Json totals_as_json(const fleet::Totals& totals) {
  Json json;
  for (size_t i = 0; i < totals.size(); ++i) {
    json[fleet::event_table[i].name] = totals[i].count;
    json[concat(fleet::event_table[i].name, "_seconds")] = static_cast<double>(totals[i].nanoseconds) / 1e9;
  }
  return json;
}

struct Verdict {
  size_t sound = 0;
  std::vector<std::string> problems;
};

/// Puts the rows that are sound into `kept`, if there is one.
Verdict verify_store(const cache::Store& store, std::vector<cache::Row>* kept) {
  Verdict verdict;
  try {
    store.each([&](cache::Row& row) {
      try {
        if (!row.damage.empty()) throw Error(row.damage);
        cache::check_entry(row.entry);
        if (!row.recipe.empty()) cache::read_recipe(row.recipe);
        ++verdict.sound;
        if (kept) kept->push_back(std::move(row));
      } catch (const Error& error) {
        verdict.problems.push_back(concat(store.path(), ", row ", row.id, ": ", error.what()));
      }
    });
    store.check();
  } catch (const cache::Damaged& error) {
    verdict.problems.emplace_back(error.what());
  }
  return verdict;
}

}  // namespace

int list(const Arguments& arguments) {
  const Filter filter(arguments.selection);
  Json json = Json::array();
  std::vector<std::vector<std::string>> table = {{"KEY", "TARGET", "SIZE", "LAST USED", "KERNELS", "OPTIONS"}};
  const auto add = [&](const cache::Row& row) {
    if (!row.damage.empty()) return tell("cruller: row ", row.id, ": ", row.damage, "; see `cruller verify --repair`");
    if (!filter.takes(row)) return;
    if (arguments.json) return json.push_back(row_as_json(row));
    const cache::Entry& entry = row.entry;
    table.push_back({to_hex(entry.keys.request).substr(0, 12), entry.target, size_in_words(row.size),
                     row.used ? time_in_words(row.used) : "-", kernels_in_words(entry), entry.options});
  };
  if (arguments.files.empty()) open_store().each(add);
  for (const std::string& path : arguments.files) std::ranges::for_each(rows_of_file(path), add);
  if (arguments.json) {
    print_json(json);
  } else if (table.size() > 1) {
    print_table(table);
  } else {
    tell("cruller: no entries");
  }
  return 0;
}

int stats(const Arguments& arguments) {
  const fleet::Totals totals = visible_counts();
  if (arguments.prometheus) return std::fputs(fleet::as_metrics(totals).c_str(), stdout), 0;
  const cache::Store store = open_store();
  const std::string compiler = build::Compiler().id();
  std::map<std::string, size_t> by_target;
  size_t entries = 0;
  size_t variants = 0;
  size_t dropped = 0;
  size_t outdated = 0;
  size_t damaged = 0;
  store.each([&](const cache::Row& row) {
    ++(row.damage.empty() ? entries : damaged);
    if (!row.damage.empty()) return;
    ++by_target[row.entry.target];
    if (!row.entry.facts().empty()) ++(row.entry.is_dropped_variant() ? dropped : variants);
    outdated += !compiler.empty() && row.entry.compiler != compiler;
  });
  const uint64_t size = std::filesystem::exists(store.path()) ? std::filesystem::file_size(store.path()) : 0;
  const uint64_t limit = cache::configured_size_limit();
  if (arguments.json) {
    print_json({{"path", store.path()},
                {"size", size},
                {"size_limit", limit},
                {"entries", entries},
                {"targets", by_target},
                {"variants", variants},
                {"dropped_variants", dropped},
                {"of_other_compilers", outdated},
                {"damaged", damaged},
                {"fleet", totals_as_json(totals)}});
    return 0;
  }
  std::vector<std::vector<std::string>> table = {{"Cache", store.path()},
                                                 {"Size", concat(size_in_words(size), " of ", size_in_words(limit))},
                                                 {"Entries", concat(entries)}};
  for (const auto& [target, count] : by_target) table.push_back({"  " + target, concat(count)});
  if (variants + dropped) table.push_back({"Variants", concat(variants, ", and ", dropped, " dropped as no faster")});
  if (outdated) table.push_back({"Of other compilers", concat(outdated, " (`cruller warm --rebuild` renews them)")});
  if (damaged) table.push_back({"Damaged", concat(damaged, " (`cruller verify --repair` drops them)")});
  for (size_t i = 0; i < totals.size(); ++i) {
    if (totals[i].count > 0)
      table.push_back({concat("Fleet ", fleet::event_table[i].name),
                       concat(totals[i].count, ", in ", totals[i].nanoseconds / 1'000'000, " ms")});
  }
  print_table(table);
  return 0;
}

int verify(const Arguments& arguments) {
  if (arguments.repair && !arguments.files.empty())
    throw UsageError("--repair is for the cache; export or record a damaged file again");
  Verdict verdict;
  for (const std::string& path : arguments.files) {
    try {
      verdict.sound += rows_of_file(path).size();
    } catch (const Error& error) {
      verdict.problems.emplace_back(error.what());
    }
  }
  std::vector<cache::Row> kept;
  if (arguments.files.empty()) verdict = verify_store(open_store(), arguments.repair ? &kept : nullptr);
  const bool repaired = arguments.repair && !verdict.problems.empty();
  if (repaired) open_store().replace(kept);

  if (arguments.json) {
    print_json({{"ok", verdict.problems.empty()},
                {"entries", verdict.sound},
                {"problems", verdict.problems},
                {"repaired", repaired}});
  } else {
    for (const std::string& problem : verdict.problems) tell("cruller: ", problem);
    const bool mendable = arguments.files.empty() && !verdict.problems.empty();
    print(count_of(verdict.sound, "sound entry", "sound entries"), ", ",
          count_of(verdict.problems.size(), "problem", "problems"),
          repaired   ? "; repaired"
          : mendable ? "; `cruller verify --repair` keeps what is sound"
                     : "");
  }
  return verdict.problems.empty() || repaired ? 0 : 1;
}

}  // namespace cruller::cli
