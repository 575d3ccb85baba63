// The builds that a command is asked for: each kernel file and each recorded build, for each target.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "cli/inputs.h"
#include "cli/output.h"
#include "runtime/build/builder.h"

namespace cruller::cli {

class Batch {
 public:
  struct Task {
    std::string label;
    cache::Recipe recipe;
    bool reads_disk = false;  ///< Its headers are files here, and not part of the recipe.
    build::Result result{};

    cache::Headers headers() const { return reads_disk ? cache::Headers() : recipe.headers(); }
    bool is_done() const { return result.status == build::Status::ok; }
  };
  using Builder = std::function<build::Result(const Task&)>;

  explicit Batch(const Arguments& arguments)
      : arguments_(arguments), targets_(choose_targets(arguments.selection.targets)) {}

  /// A kernel file or a recording.
  void add_file(const std::string& path, const std::string& content);
  void add_recipe(const std::string& label, const cache::Recipe& recipe);

  /// Gives each task its result, several at a time, and shows the progress.
  void run(const Builder& builder);

  /// How many tasks came to this: `compiled`, `cached`, `served` by a bundle, or `failed`.
  size_t count(std::string_view outcome) const;
  Json as_json() const;

  std::vector<Task> tasks;

 private:
  void run(Task& task, const Builder& builder);

  const Arguments& arguments_;
  const std::vector<const Target*> targets_;
  std::mutex mutex_;
  size_t done_ = 0;
  /// By target, and the hash of the code that the same build made when it was recorded.
  std::map<std::pair<std::string, Digest>, std::string> linkable_;
};

}  // namespace cruller::cli
