// clear and import.
#include <algorithm>

#include "cache/bundle.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "runtime/build/compiler.h"

namespace cruller::cli {

int clear(const Arguments& arguments) {
  const Filter filter(arguments.selection);
  const cache::Store store = open_store();
  std::vector<int64_t> rows;
  try {
    store.each([&](const cache::Row& row) {
      if (filter.takes(row)) rows.push_back(row.id);
    });
    store.remove(rows);
  } catch (const cache::Unreadable&) {
    if (!filter.takes_all()) throw;
    store.replace({});
  }
  if (rows.empty() && !arguments.selection.keys.empty())
    throw Error("no entry has the key ", arguments.selection.keys[0]);
  if (arguments.json) {
    print_json({{"removed", rows.size()}});
  } else {
    print("removed ", count_of(rows.size(), "entry", "entries"));
  }
  return 0;
}

int import_bundles(const Arguments& arguments) {
  const cache::Store store = open_store();
  const std::string compiler = build::Compiler().id();
  std::vector<cache::Row> rows;
  size_t present = 0;
  size_t outdated = 0;
  for (const std::string& path : arguments.files) {
    const std::string bytes = read_input(path);
    for (cache::Entry& entry : cache::Bundle::in_memory(bytes, path).entries()) {
      cache::check_entry(entry);
      outdated += !compiler.empty() && entry.compiler != compiler;
      // One that is there already has its recipe, which the bundle's lacks.
      const auto is_same = [&](const cache::Row& row) {
        return row.damage.empty() && row.entry.edition() == entry.edition();
      };
      if (std::ranges::any_of(store.find(entry.keys.request), is_same)) {
        ++present;
      } else {
        rows.emplace_back().entry = std::move(entry);
      }
    }
  }
  store.add(rows, cache::configured_size_limit());
  if (outdated) {
    tell("cruller: ", count_of(outdated, "entry is", "entries are"),
         " of another compiler, and will serve only where "
         "there is none; name the bundle in CRULLER_BUNDLES to use it in any case");
  }
  if (arguments.json) {
    print_json({{"imported", rows.size()}, {"present", present}, {"of_other_compilers", outdated}});
  } else {
    print("imported ", count_of(rows.size(), "entry", "entries"), ", ", present, " already present");
  }
  return 0;
}

}  // namespace cruller::cli
