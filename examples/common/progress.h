#pragma once

#include <chrono>
#include <cstddef>
#include <optional>

namespace example {

class Stopwatch {
 public:
  double milliseconds() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Counts frames on standard error, once the work has gone on for a while.
class Progress {
 public:
  explicit Progress(std::optional<size_t> total) : total_(total) {}
  ~Progress() { clear(); }

  void add_frame();
  /// Takes the count off a terminal.
  void clear() const;
  size_t frames() const { return frames_; }
  double rate() const { return 1000 * frames_ / watch_.milliseconds(); }

 private:
  std::optional<size_t> total_;
  size_t frames_ = 0;
  Stopwatch watch_;
  double shown_ms_ = 0;
};

}  // namespace example
