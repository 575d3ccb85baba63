// How long a kernel's threads take. Nothing else can use a Gen7 or Gen8 GPU while a batch runs, and i915 resets one
// that runs for seconds, so long launches are cut into slices that each fill a short batch.
#pragma once

#include <mutex>
#include <vector>

#include "common/gen_abi.h"
#include "runtime/command.h"

namespace cruller::drm {

/// The GPU's time that one batch should take.
inline constexpr double batch_budget_ns = 25e6;

/// Any thread may call it. A `wave` is as many threads as the GPU runs at once.
class Pace {
 public:
  /// Forgets what it has learnt if the range, or any dword of the arguments, is over twice the largest that it has
  /// seen: that may be the bound of a loop.
  void expect(const Launch& launch);
  void forget();

  double cost_ns(uint64_t threads, unsigned wave) const;
  uint64_t threads_within(double nanoseconds, unsigned wave) const;
  void observe(uint64_t threads, uint64_t nanoseconds, unsigned wave);

 private:
  double thread_ns(unsigned wave) const;

  mutable std::mutex mutex_;
  double thread_ns_ = 0;  ///< 0 until it is known.
  std::vector<uint32_t> largest_;
};

/// A box of work-groups, which one walker runs.
struct Slice {
  gen::Launch shape;
  std::array<uint32_t, 3> groups;

  uint64_t group_count() const { return uint64_t{groups[0]} * groups[1] * groups[2]; }
  /// The largest box of at most `most` of these groups that starts after the first `done`, with x running fastest.
  Slice part(uint64_t done, uint64_t most) const;
};

/// One slice, or up to eight if the range's last groups are smaller.
std::vector<Slice> split_range(const Range& range);

}  // namespace cruller::drm
