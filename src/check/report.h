// The check's report. A step's name is on the disk before the step starts, so a last line with no value names the step
// that took the machine down.
//
//   report = "cruller-gen-check: 1\n" (KEY ": " VALUE "\n")* [STEP ": "]
#pragma once

#include <string>
#include <vector>

#include "common/files.h"

namespace cruller::check {

using Line = std::pair<std::string, std::string>;

class Report {
 public:
  /// With no path it goes to no file. It goes to standard output too if it `prints`.
  Report(const std::string& path, bool prints);

  void start(const std::string& key);
  /// The user's home is left out of the value.
  void finish(std::string value);
  void add(const std::string& key, const std::string& value) { start(key), finish(value); }
  const std::vector<Line>& lines() const { return lines_; }

 private:
  void write(const std::string& text);

  std::string path_;
  Descriptor file_;
  bool prints_;
  std::vector<Line> lines_;
};

/// Throws Error if the text holds no report. What a mail or a bug tracker put before it is passed over.
std::vector<Line> parse_report(std::string_view text);

/// The registers of i915's record of its first hang, without its names of programs or its dumps of their memory.
std::vector<std::string> summarise_error_state(std::string_view text);

}  // namespace cruller::check
