// What is worth fixing, when a compile is worth its time, and whether a variant is worth keeping.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

namespace cruller::variants {

/// A kernel is compiled again once launches with the same facts have taken about as long as a small compile does.
inline constexpr uint64_t worth_compiling_ns = 40'000'000;
/// More than a frame has planes, so that a frame's number does not look steady.
inline constexpr uint64_t fewest_launches = 8;
/// Where launches cannot be timed: about a millisecond for a frame of 1080p.
inline constexpr uint64_t assumed_items_per_ns = 2;
/// A launch of fewer, with no loop, takes hardly longer than watching it would.
inline constexpr uint64_t fewest_watched_items = 1024;

inline constexpr unsigned most_compiles = 8;    ///< Of one kernel, in one process.
inline constexpr unsigned most_stored = 16;     ///< Of one kernel, that a process takes from the cache and bundles.
inline constexpr unsigned most_candidates = 8;  ///< Sets of facts whose time is counted at once.

/// The values that one watch has had.
class History {
 public:
  void see(uint64_t value, uint64_t now);
  /// A value is steady if it has never changed. One that matters is also steady if it goes round a few values, as the
  /// sizes of a frame's planes do, or has come to rest, as a slider does.
  bool is_steady(bool matters, uint64_t now) const;

 private:
  std::array<uint64_t, 4> values_{};
  uint8_t count_ = 0;
  bool has_returned_ = false;
  bool has_overflowed_ = false;
  uint64_t last_ = 0;
  uint64_t changed_at_ = 0;
  uint64_t rest_ns_ = 2'000'000'000;  ///< It doubles each time that a rest ends.
};

/// Times a new variant against what ran before it. Noise only ever adds time, so the best times are compared.
class Trial {
 public:
  enum class Verdict { open, keep, drop };

  /// Whether the next launch should do without the variant.
  bool is_rivals_turn();
  /// Of a launch from before the variant was there.
  void note_earlier(double time) { earlier_ = time < earlier_ ? time : earlier_; }
  Verdict note(bool is_rival, double time);

 private:
  struct Side {
    double best = std::numeric_limits<double>::infinity();
    unsigned runs = 0;
  };
  Side variant_, rival_;  ///< They take turns, and so meet the same noise.
  double earlier_ = std::numeric_limits<double>::infinity();
  unsigned turns_ = 0;
};

}  // namespace cruller::variants
