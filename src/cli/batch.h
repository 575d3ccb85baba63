// The builds that a command is asked for: each kernel file and each recorded build, for each target.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "cli/inputs.h"
#include "cli/output.h"
#include "runtime/build/builder.h"

namespace cruller::cli {

/// The request for those of the facts that this program can have. Throws Error if none of them matters to it.
wire::Request carry_variant_over(std::string_view facts, const ProgramBinary& program);

class Batch {
 public:
  struct Task {
    std::string label;
    cache::Recipe recipe;
    bool reads_disk = false;  ///< Its headers are files here, and not part of the recipe.
    std::string recorded_target{};
    build::Result result{};

    cache::Headers headers() const { return reads_disk ? cache::Headers() : recipe.headers(); }
    bool is_done() const { return result.status == build::Status::ok; }
    bool is_variant() const { return recipe.request.action == Action::specialise; }
  };
  using Builder = std::function<build::Result(const Task&)>;

  explicit Batch(const Arguments& arguments)
      : arguments_(arguments), targets_(choose_targets(arguments.selection.targets)) {}

  /// A kernel file or a recording.
  void add_file(const std::string& path, const std::string& content);
  void add_recipe(const std::string& label, const cache::Recipe& recipe);

  /// Gives each task its result, several at a time, and shows the progress.
  void run(const Builder& builder);

  /// How many tasks came to this: `compiled`, `cached`, `served` by a bundle, or `failed`. A variant
  /// is never needed, so it is `skipped` where another build would fail.
  size_t count(std::string_view outcome) const;
  std::string skipped_in_words() const;
  Json as_json() const;

  std::vector<Task> tasks;

 private:
  void run(Task& task, const Builder& builder);
  /// Points a request at what this batch made of the builds that it refers to. Throws Error if a variant has no place.
  void refer_to_new_builds(Task& task) const;

  const Arguments& arguments_;
  const std::vector<const Target*> targets_;
  std::mutex mutex_;
  size_t done_ = 0;
  /// By target, and the hash of the name of what the same build made when it was recorded.
  std::map<std::pair<std::string, Digest>, const ProgramBinary*> made_;
};

}  // namespace cruller::cli
