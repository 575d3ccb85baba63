// bundle, export and check.
#include <set>

#include "cli/batch.h"
#include "cli/commands.h"
#include "fleet/statement.h"
#include "runtime/build/compiler.h"
#include "runtime/build/job.h"
#include "runtime/build/search.h"

namespace cruller::cli {
namespace {

void warn_of_versions(std::span<const cache::Entry> sorted) {
  std::set<std::string> names;
  for (size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i].keys.request == sorted[i - 1].keys.request && sorted[i].lookups != sorted[i - 1].lookups)
      names.insert(concat(to_hex(sorted[i].keys.source).substr(0, 12), " (", sorted[i].kernels, ")"));
  }
  for (const std::string& name : names) {
    tell("cruller: warning: the bundle holds several versions of the program ", name,
         ", whose headers differ. A machine without the headers gets none of them; for that, record again and use "
         "`cruller bundle`");
  }
}

int write_bundle_file(const Arguments& arguments, std::vector<cache::Entry> entries) {
  const std::string bytes = cache::write_bundle(std::move(entries));
  const std::vector<cache::Entry> written = cache::Bundle::in_memory(bytes).entries();
  replace_file(arguments.output, bytes, 0444);
  warn_of_versions(written);
  if (arguments.json) {
    print_json({{"path", arguments.output}, {"entries", written.size()}, {"size", bytes.size()}});
  } else {
    tell("wrote ", count_of(written.size(), "entry", "entries"), " to ", arguments.output, " (",
         size_in_words(bytes.size()), ")");
  }
  return 0;
}

/// What a host with these bundles and headers, and nothing else, would get.
build::Result search_as_kiosk(const wire::Request& request, cache::Headers headers,
                              std::span<const cache::Bundle> bundles) {
  build::Search search(request, headers, bundles);
  if (!search.search_bundles() && !search.adopt_headerless())
    search.fail(build::Status::no_compiler, concat("it is in no bundle (", search.explain("", {}), ")"));
  return search.finish();
}

build::Result check_task(const Batch::Task& task, std::span<const cache::Bundle> bundles, bool has_headers) {
  build::Result result = search_as_kiosk(task.recipe.request, task.headers(), bundles);
  if (has_headers || result.status != build::Status::ok) return result;
  const cache::Headers none([](const std::string&) { return std::nullopt; });
  const build::Result bare = search_as_kiosk(task.recipe.request, none, bundles);
  if (bare.status == build::Status::ok && bare.entry.lookups == result.entry.lookups) return result;
  result.status = build::Status::failed;
  result.log =
      concat("error: it is served only where its headers are, since ",
             result.entry.optional_headers ? "it uses __has_include" : "the bundles hold several versions of it",
             "; give --with-headers if the kiosk has them\n");
  return result;
}

}  // namespace

int bundle(const Arguments& arguments) {
  Batch batch(arguments);
  for (const std::string& path : arguments.files) {
    protect_input(path, arguments.output);
    batch.add_file(path, read_input(path));
  }
  batch.run([](const Batch::Task& task) {
    cache::Headers headers = task.headers();
    return build::run_job(task.recipe.request, headers, build::Purpose::ship);
  });
  if (const size_t failed = batch.count("failed"))
    throw Error(count_of(failed, "build", "builds"), " failed, so ", arguments.output, " was not written");
  std::vector<cache::Entry> entries;
  for (Batch::Task& task : batch.tasks) {
    if (!task.is_done()) continue;
    for (const cache::Lookup& lookup : task.result.entry.lookups) protect_input(lookup.path, arguments.output);
    fleet::attach_provenance(task.result.entry, task.recipe.request, task.headers());
    entries.push_back(std::move(task.result.entry));
  }
  return write_bundle_file(arguments, std::move(entries));
}

int export_bundle(const Arguments& arguments) {
  const Filter filter(arguments.selection);
  const cache::Store store = open_store();
  protect_input(store.path(), arguments.output);
  std::vector<cache::Entry> entries = entries_to_ship(store, filter);
  const std::string compiler = build::Compiler().id();
  std::vector<cache::Entry> current;  // Last, so that they win.
  std::ranges::copy_if(entries, std::back_inserter(current),
                       [&](const cache::Entry& entry) { return entry.compiler == compiler; });
  std::ranges::move(current, std::back_inserter(entries));
  return write_bundle_file(arguments, std::move(entries));
}

int check(const Arguments& arguments) {
  Batch batch(arguments);
  std::vector<cache::Bundle> bundles;
  for (const std::string& path : arguments.files) {
    if (const std::string content = read_input(path); content.starts_with(cache::bundle_magic)) {
      std::ranges::for_each(bundles.emplace_back(cache::Bundle::open_file(path)).entries(), cache::check_entry);
    } else {
      batch.add_file(path, content);
    }
  }
  if (bundles.empty() || batch.tasks.empty())
    throw UsageError("check needs a bundle, and a recording or a kernel file");
  batch.run([&](const Batch::Task& task) { return check_task(task, bundles, arguments.with_headers); });

  const size_t served = batch.count("served"), failed = batch.count("failed");
  if (arguments.json) {
    print_json({{"ok", failed == 0},
                {"served", served},
                {"failed", failed},
                {"skipped", batch.count("skipped")},
                {"builds", batch.as_json()}});
  } else if (!arguments.quiet) {
    print(served, " served, ", failed, " failed", batch.skipped_in_words());
  }
  return failed ? 1 : 0;
}

}  // namespace cruller::cli
