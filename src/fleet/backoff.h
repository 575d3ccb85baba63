#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>
#include <random>
#include <string>

namespace cruller::fleet {

/// From half of `time` to one and a half, so that boxes that failed together do not come back together.
inline std::chrono::milliseconds with_jitter(std::chrono::milliseconds time) {
  std::random_device random;
  return std::chrono::milliseconds(
      std::uniform_int_distribution<int64_t>(time.count() / 2, time.count() * 3 / 2)(random));
}

/// Leaves a store alone after a fault, for twice as long after each in a row. Any thread may call it.
class Backoff {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds shortest{2000}, longest{60'000};

  /// Why the store is left alone, or nothing. When a pause ends, one caller may try, and the others are put off
  /// further.
  std::string obstacle(Clock::time_point now = Clock::now()) {
    const std::lock_guard lock(mutex_);
    if (cause_.empty() || now < until_) return cause_;
    until_ = now + pause_;
    is_trying_ = true;
    return {};
  }

  void fail(const std::string& cause, Clock::time_point now = Clock::now()) {
    const std::lock_guard lock(mutex_);
    if (cause_.empty() || is_trying_) pause_ = std::clamp(2 * pause_, shortest, longest);
    is_trying_ = false;
    until_ = now + with_jitter(pause_);
    cause_ = cause;
  }

  void succeed() {
    const std::lock_guard lock(mutex_);
    cause_.clear();
    pause_ = {};
  }

 private:
  std::mutex mutex_;
  std::string cause_;
  std::chrono::milliseconds pause_{};
  Clock::time_point until_;
  bool is_trying_ = false;
};

}  // namespace cruller::fleet
