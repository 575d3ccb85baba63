#include "cli/batch.h"

#include "cli/machine.h"
#include "cli/parallel.h"
#include "common/facts.h"

namespace cruller::cli {
namespace {

const char* outcome_of(const Batch::Task& task) {
  if (task.is_variant() && (!task.is_done() || task.result.entry.is_dropped_variant())) return "skipped";
  if (!task.is_done()) return "failed";
  if (task.result.origin == build::Origin::bundle) return "served";
  return task.result.origin == build::Origin::compiler ? "compiled" : "cached";
}

}  // namespace

wire::Request carry_variant_over(std::string_view facts, const ProgramBinary& program) {
  const std::string_view name = kernel_of_facts(facts);
  const KernelSeed* seed = program.seed ? program.seed->find(name) : nullptr;
  const auto kernel = std::ranges::find(program.kernels, name, &KernelInfo::name);
  if (!seed || kernel == program.kernels.end())
    throw Error("the kernel ", name, " has no variants on ", program.target);
  std::vector<Fact> kept;
  bool matters = false;
  for (const Fact& fact : parse_facts(*kernel, facts)) {
    const auto watch = std::ranges::find(seed->watches, fact.subject, &Watch::subject);
    if (watch == seed->watches.end()) continue;
    kept.push_back(fact);
    matters |= watch->matters;
  }
  if (!matters) throw Error("none of its facts matters on ", program.target);
  return build::variant_request({*program.seed, program.target}, write_facts(*kernel, kept));
}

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
    tasks.push_back({label, recipe, false, recipe.request.target});
    tasks.back().recipe.request.target = target->name;
  }
}

void Batch::run(const Builder& builder) {
  const auto run_all = [&](std::initializer_list<Action> actions, unsigned jobs) {
    in_parallel(tasks.size(), jobs, [&](size_t index) {
      if (std::ranges::count(actions, tasks[index].recipe.request.action) > 0) run(tasks[index], builder);
    });
  };
  run_all({Action::build, Action::compile}, job_count(arguments_));
  run_all({Action::link}, 1);  // A link may take a library that an earlier one made.
  run_all({Action::specialise}, job_count(arguments_));
}

void Batch::refer_to_new_builds(Task& task) const {
  wire::Request& request = task.recipe.request;
  if (request.action == Action::link) {
    for (std::string& input : request.inputs) {
      if (const auto made = made_.find({request.target, hash(input)}); made != made_.end()) input = made->second->code;
    }
  } else if (task.is_variant()) {
    if (const auto made = made_.find({request.target, hash(request.source)}); made != made_.end()) {
      request = carry_variant_over(facts_in(request.options), *made->second);
    } else if (find_target(request.target).family != find_target(task.recorded_target).family) {
      throw Error("its program was given as a binary for ", task.recorded_target);
    }
  }
}

void Batch::run(Task& task, const Builder& builder) {
  const wire::Request& request = task.recipe.request;
  try {
    refer_to_new_builds(task);
    task.result = builder(task);
  } catch (const Error& error) {
    task.result.log = concat("error: ", error.what(), "\n");
  }
  ProgramBinary& binary = task.result.binary;
  if (binary.type == BinaryType::executable) binary.code = {};

  const std::lock_guard lock(mutex_);
  if (task.is_done() && !task.is_variant()) made_[{request.target, task.recipe.code}] = &binary;
  ++done_;
  if (task.is_done() && arguments_.quiet) return;
  const std::string& served = task.result.entry.target;
  tell("[", done_, "/", tasks.size(), "] ", task.label,
       task.is_variant() ? concat(" (", facts_in(request.options), ")") : "", " for ", request.target, ": ",
       outcome_of(task), task.is_done() && served != request.target ? ", as built for " + served : "");
  if (!task.is_done()) std::fputs(task.result.log.c_str(), stderr);
}

size_t Batch::count(std::string_view outcome) const { return std::ranges::count(tasks, outcome, outcome_of); }

std::string Batch::skipped_in_words() const {
  const size_t skipped = count("skipped");
  return skipped ? concat(", ", count_of(skipped, "variant", "variants"), " skipped") : "";
}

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
