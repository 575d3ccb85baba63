#include <map>
#include <mutex>
#include <set>

#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/machine.h"
#include "cli/output.h"
#include "cli/parallel.h"
#include "runtime/build/compiler.h"
#include "runtime/build/job.h"

namespace cruller::cli {
namespace {

struct WarmTask {
  std::string label;
  cache::Recipe recipe;
  bool reads_disk = false;  ///< Its headers are files here, and not part of the recipe.
  int64_t old_row = 0;      ///< The entry of an earlier compiler that it replaces.
  build::Result result;
};

class Warmer {
 public:
  explicit Warmer(const Arguments& arguments)
      : arguments_(arguments), targets_(choose_targets(arguments.selection.targets)) {}

  void add_file(const std::string& path) {
    const std::string content = read_input(path);
    if (content.empty()) throw Error(path, " is empty");
    if (!content.starts_with(cache::recording_magic)) {
      for (const Target* target : targets_.empty() ? native_targets() : targets_) {
        tasks_.push_back({path, {request_for_file(path, content, arguments_.options, *target), {}, {}}, true, 0, {}});
      }
      return;
    }
    if (!arguments_.options.empty())
      throw UsageError(path, " is a recording, which has its own options; leave out --options");
    size_t number = 0;
    for (const cache::Recipe& recipe : cache::read_recording(content, path))
      add_recipe(concat(path, " #", ++number), recipe);
  }

  void add_cache() {
    const std::string compiler = build::Compiler().id();
    size_t without_source = 0;
    store_.each([&](cache::Row& row) {
      const std::string label = to_hex(row.entry.keys.request).substr(0, 12);
      try {
        if (row.recipe.empty()) {
          ++without_source;
          return;
        }
        add_recipe(label, cache::read_recipe(row.recipe));
        if (targets_.empty() && !compiler.empty() && row.entry.compiler != compiler) tasks_.back().old_row = row.id;
      } catch (const Error& error) {
        tell("cruller: skipping ", label, ": ", error.what());
      }
    });
    if (without_source)
      tell("cruller: skipping ", count_of(without_source, "imported entry", "imported entries"),
           ", with no source to build from");
  }

  int run() {
    // A link takes what earlier builds made for its target, and that may be a library that another link made.
    const auto is_link = [](const WarmTask& task) { return task.recipe.request.action == Action::link; };
    in_parallel(tasks_.size(), job_count(arguments_), [&](size_t index) {
      if (!is_link(tasks_[index])) build(tasks_[index]);
    });
    for (WarmTask& task : tasks_) {
      if (is_link(task)) build(task);
    }
    std::vector<int64_t> replaced;
    for (WarmTask& task : tasks_) {
      if (task.result.status != build::Status::ok) continue;
      if (task.old_row) replaced.push_back(task.old_row);
      if (!store_.find(cache::keys_of(task.recipe.request).request).empty()) continue;
      task.result.status = build::Status::failed;
      task.result.log = "error: later builds evicted it; raise CRULLER_CACHE_SIZE\n";
      tell(task.label, ": ", task.result.log);
    }
    drop_replaced(replaced);
    return report();
  }

 private:
  void add_recipe(const std::string& label, const cache::Recipe& recipe) {
    for (const Target* target : targets_.empty() ? std::vector{&find_target(recipe.request.target)} : targets_) {
      tasks_.push_back({label, recipe, false, 0, {}});
      tasks_.back().recipe.request.target = target->name;
    }
  }

  void build(WarmTask& task) {
    wire::Request& request = task.recipe.request;
    for (std::string& input : request.inputs) {
      if (const auto made = linkable_.find({request.target, hash(input)}); made != linkable_.end())
        input = made->second;
    }
    cache::Headers headers = task.reads_disk ? cache::Headers() : task.recipe.headers();
    task.result = build::run_job(request, headers, build::Purpose::warm);
    const bool ok = task.result.status == build::Status::ok;
    std::string code = std::move(task.result.binary.code);

    const std::lock_guard lock(mutex_);
    if (ok && task.result.binary.type != BinaryType::executable)
      linkable_[{request.target, task.recipe.code}] = std::move(code);
    ++done_;
    if (ok && arguments_.quiet) return;
    tell("[", done_, "/", tasks_.size(), "] ", task.label, " for ", request.target, ": ", outcome(task));
    if (!ok) std::fputs(task.result.log.c_str(), stderr);
  }

  /// Row numbers are used again, so each is checked to be still another compiler's.
  void drop_replaced(const std::vector<int64_t>& rows) const {
    if (rows.empty()) return;
    const std::set<int64_t> wanted(rows.begin(), rows.end());
    const std::string compiler = build::Compiler().id();
    std::vector<int64_t> stale;
    store_.each([&](const cache::Row& row) {
      if (wanted.contains(row.id) && row.entry.compiler != compiler) stale.push_back(row.id);
    });
    store_.remove(stale);
  }

  static const char* outcome(const WarmTask& task) {
    if (task.result.status != build::Status::ok) return "failed";
    return task.result.origin == build::Origin::compiler ? "compiled" : "cached";
  }

  int report() const {
    std::map<std::string_view, size_t> counts;
    Json builds = Json::array();
    for (const WarmTask& task : tasks_) {
      ++counts[outcome(task)];
      builds.push_back({{"input", task.label},
                        {"target", task.recipe.request.target},
                        {"key", to_hex(cache::keys_of(task.recipe.request).request)},
                        {"outcome", outcome(task)},
                        {"log", task.result.log}});
    }
    if (arguments_.json) {
      print_json({{"compiled", counts["compiled"]},
                  {"cached", counts["cached"]},
                  {"failed", counts["failed"]},
                  {"builds", builds}});
    } else if (!arguments_.quiet) {
      print(counts["compiled"], " compiled, ", counts["cached"], " already cached, ", counts["failed"], " failed");
    }
    return counts["failed"] ? 1 : 0;
  }

  const Arguments& arguments_;
  const std::vector<const Target*> targets_;
  const cache::Store store_ = open_store();
  std::vector<WarmTask> tasks_;
  std::mutex mutex_;
  size_t done_ = 0;
  /// By target, and the hash of the code that the same build made when it was recorded.
  std::map<std::pair<std::string, Digest>, std::string> linkable_;
};

}  // namespace

int warm(const Arguments& arguments) {
  if (arguments.files.empty() && !arguments.rebuild)
    throw UsageError("warm needs kernel files, recordings or --rebuild");
  Warmer warmer(arguments);
  if (arguments.rebuild) warmer.add_cache();
  for (const std::string& path : arguments.files) warmer.add_file(path);
  return warmer.run();
}

}  // namespace cruller::cli
