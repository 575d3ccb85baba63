#include "cli/batch.h"

#include "cli/machine.h"
#include "cli/parallel.h"

namespace cruller::cli {
namespace {

const char* outcome_of(const Batch::Task& task) {
  if (!task.is_done()) return "failed";
  if (task.result.origin == build::Origin::bundle) return "served";
  return task.result.origin == build::Origin::compiler ? "compiled" : "cached";
}

}  // namespace

void Batch::add_file(const std::string& path, const std::string& content) {
  if (content.empty()) throw Error(path, " is empty");
  if (!content.starts_with(cache::recording_magic)) {
    for (const Target* target : targets_.empty() ? native_targets() : targets_)
      tasks.push_back({path, {request_for_file(path, content, arguments_.options, *target), {}, {}}, true});
    return;
  }
  if (!arguments_.options.empty())
    throw UsageError(path, " is a recording, which has its own options; leave out --options");
  size_t number = 0;
  for (const cache::Recipe& recipe : cache::read_recording(content, path))
    add_recipe(concat(path, " #", ++number), recipe);
}

void Batch::add_recipe(const std::string& label, const cache::Recipe& recipe) {
  for (const Target* target : targets_.empty() ? std::vector{&find_target(recipe.request.target)} : targets_) {
    tasks.push_back({label, recipe});
    tasks.back().recipe.request.target = target->name;
  }
}

void Batch::run(const Builder& builder) {
  // A link takes what earlier builds made for its target, and that may be a library that another link made.
  const auto is_link = [](const Task& task) { return task.recipe.request.action == Action::link; };
  in_parallel(tasks.size(), job_count(arguments_), [&](size_t index) {
    if (!is_link(tasks[index])) run(tasks[index], builder);
  });
  for (Task& task : tasks) {
    if (is_link(task)) run(task, builder);
  }
}

void Batch::run(Task& task, const Builder& builder) {
  wire::Request& request = task.recipe.request;
  for (std::string& input : request.inputs) {
    if (const auto made = linkable_.find({request.target, hash(input)}); made != linkable_.end()) input = made->second;
  }
  task.result = builder(task);
  std::string code = std::move(task.result.binary.code);

  const std::lock_guard lock(mutex_);
  if (task.is_done() && task.result.binary.type != BinaryType::executable)
    linkable_[{request.target, task.recipe.code}] = std::move(code);
  ++done_;
  if (task.is_done() && arguments_.quiet) return;
  const std::string& served = task.result.entry.target;
  tell("[", done_, "/", tasks.size(), "] ", task.label, " for ", request.target, ": ", outcome_of(task),
       task.is_done() && served != request.target ? ", as built for " + served : "");
  if (!task.is_done()) std::fputs(task.result.log.c_str(), stderr);
}

size_t Batch::count(std::string_view outcome) const { return std::ranges::count(tasks, outcome, outcome_of); }

Json Batch::as_json() const {
  Json builds = Json::array();
  for (const Task& task : tasks) {
    builds.push_back({{"input", task.label},
                      {"target", task.recipe.request.target},
                      {"key", to_hex(cache::keys_of(task.recipe.request).request)},
                      {"outcome", outcome_of(task)},
                      {"log", task.result.log}});
  }
  return builds;
}

}  // namespace cruller::cli
