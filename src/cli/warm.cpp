#include "cli/batch.h"
#include "cli/commands.h"
#include "runtime/build/compiler.h"
#include "runtime/build/job.h"

namespace cruller::cli {
namespace {

/// The row of an earlier compiler that each task replaces.
using OldRows = std::map<int64_t, size_t>;

OldRows add_cache(Batch& batch, const cache::Store& store, bool keeps_targets) {
  const std::string compiler = build::Compiler().id();
  OldRows old;
  size_t without_source = 0;
  store.each([&](cache::Row& row) {
    const std::string label = to_hex(row.entry.keys.request).substr(0, 12);
    try {
      if (row.recipe.empty()) {
        ++without_source;
        return;
      }
      batch.add_recipe(label, cache::read_recipe(row.recipe));
      if (keeps_targets && !compiler.empty() && row.entry.compiler != compiler) old[row.id] = batch.tasks.size() - 1;
    } catch (const Error& error) {
      tell("cruller: skipping ", label, ": ", error.what());
    }
  });
  if (without_source)
    tell("cruller: skipping ", count_of(without_source, "imported entry", "imported entries"),
         ", with no source to build from");
  return old;
}

void fail_evicted(Batch& batch, const cache::Store& store) {
  for (Batch::Task& task : batch.tasks) {
    if (!task.is_done() || !store.find(task.result.entry.keys.request).empty()) continue;
    task.result.status = build::Status::failed;
    task.result.log = "error: later builds evicted it; raise CRULLER_CACHE_SIZE\n";
    tell(task.label, ": ", task.result.log);
  }
}

/// Row numbers are used again, so each is checked to be still another compiler's.
void drop_replaced(const Batch& batch, const cache::Store& store, const OldRows& old) {
  if (old.empty()) return;
  const std::string compiler = build::Compiler().id();
  std::vector<int64_t> stale;
  store.each([&](const cache::Row& row) {
    const auto task = old.find(row.id);
    if (task != old.end() && (batch.tasks[task->second].is_done() || batch.tasks[task->second].is_variant()) &&
        row.entry.compiler != compiler)
      stale.push_back(row.id);
  });
  store.remove(stale);
}

}  // namespace

int warm(const Arguments& arguments) {
  if (arguments.files.empty() && !arguments.rebuild)
    throw UsageError("warm needs kernel files, recordings or --rebuild");
  Batch batch(arguments);
  const cache::Store store = open_store();
  const OldRows old = arguments.rebuild ? add_cache(batch, store, arguments.selection.targets.empty()) : OldRows();
  for (const std::string& path : arguments.files) batch.add_file(path, read_input(path));
  batch.run([](const Batch::Task& task) {
    cache::Headers headers = task.headers();
    return build::run_job(task.recipe.request, headers, build::Purpose::warm);
  });
  drop_replaced(batch, store, old);
  fail_evicted(batch, store);

  const size_t compiled = batch.count("compiled"), cached = batch.count("cached"), failed = batch.count("failed");
  if (arguments.json) {
    print_json({{"compiled", compiled},
                {"cached", cached},
                {"failed", failed},
                {"skipped", batch.count("skipped")},
                {"builds", batch.as_json()}});
  } else if (!arguments.quiet) {
    print(compiled, " compiled, ", cached, " already cached, ", failed, " failed", batch.skipped_in_words());
  }
  return failed ? 1 : 0;
}

}  // namespace cruller::cli
