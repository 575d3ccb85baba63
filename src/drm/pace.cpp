#include "drm/pace.h"

#include <algorithm>
#include <cstring>

#include "runtime/arithmetic.h"

namespace cruller::drm {
namespace {

/// Of a kernel that has not been timed, a batch takes this many waves.
constexpr unsigned untimed_waves = 4;
/// One timing makes slices at most this much larger, since its groups may have been the idle ones at an edge.
constexpr double most_growth = 16;

}  // namespace

void Pace::expect(const Launch& launch) {
  std::vector<uint32_t> sizes(launch.range.global.begin(), launch.range.global.end());
  sizes.resize(3 + divide_up(launch.args.size(), 4));
  std::ranges::copy(launch.args, reinterpret_cast<char*>(sizes.data() + 3));
  const std::lock_guard lock(mutex_);
  largest_.resize(sizes.size());
  if (std::ranges::equal(sizes, largest_, [](uint32_t size, uint32_t largest) { return size / 2 <= largest; })) return;
  thread_ns_ = 0;
  for (size_t i = 0; i < sizes.size(); ++i) largest_[i] = std::max(largest_[i], sizes[i]);
}

void Pace::forget() {
  const std::lock_guard lock(mutex_);
  thread_ns_ = 0;
}

double Pace::thread_ns(unsigned wave) const {
  return thread_ns_ > 0 ? thread_ns_ : batch_budget_ns / untimed_waves / wave;
}

double Pace::cost_ns(uint64_t threads, unsigned wave) const {
  const std::lock_guard lock(mutex_);
  // A single thread may take as long as a wave.
  return thread_ns(wave) * static_cast<double>(thread_ns_ > 0 ? threads : std::max<uint64_t>(threads, wave));
}

uint64_t Pace::threads_within(double nanoseconds, unsigned wave) const {
  const std::lock_guard lock(mutex_);
  return static_cast<uint64_t>(std::max(nanoseconds, 0.0) / thread_ns(wave));
}

void Pace::observe(uint64_t threads, uint64_t nanoseconds, unsigned wave) {
  const std::lock_guard lock(mutex_);
  thread_ns_ =
      std::max(static_cast<double>(nanoseconds + 1) / static_cast<double>(threads), thread_ns(wave) / most_growth);
}

Slice Slice::part(uint64_t done, uint64_t most) const {
  Slice box = *this;
  bool is_cut = false;  // Along an earlier axis, so that the later ones have a single group.
  for (int axis = 0; axis < 3; done /= groups[axis], most /= groups[axis], ++axis) {
    const uint32_t first = done % groups[axis];
    box.groups[axis] = is_cut ? 1 : std::min<uint64_t>(most, groups[axis] - first);
    box.shape.first_group[axis] += first;
    box.shape.first_id[axis] += first * shape.group_size[axis];
    is_cut |= box.groups[axis] != groups[axis];
  }
  return box;
}

std::vector<Slice> split_range(const Range& range) {
  std::vector<Slice> slices;
  for (unsigned edges = 0; edges < 8; ++edges) {
    gen::Launch shape{};
    std::array<uint32_t, 3> groups{};
    shape.work_dim = range.dimensions;
    for (int axis = 0; axis < 3; ++axis) {
      const uint32_t whole = range.global[axis] / range.group[axis];
      const uint32_t rest = range.global[axis] % range.group[axis];
      const bool edge = edges >> axis & 1;
      shape.global_offset[axis] = range.offset[axis];
      shape.global_size[axis] = range.global[axis];
      shape.group_size[axis] = range.group[axis];
      shape.group_count[axis] = whole + (rest > 0);
      shape.local_size[axis] = edge ? rest : range.group[axis];
      shape.first_group[axis] = edge ? whole : 0;
      shape.first_id[axis] = range.offset[axis] + shape.first_group[axis] * range.group[axis];
      groups[axis] = edge ? rest > 0 : whole;
    }
    if (std::ranges::count(groups, 0) == 0) slices.push_back({shape, groups});
  }
  return slices;
}

}  // namespace cruller::drm
