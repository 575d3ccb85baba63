#include "runtime/device.h"

#include <algorithm>

#include "runtime/host_copy.h"

namespace cruller {

size_t largest_divisor(size_t size, size_t limit, size_t step) {
  if (size % step != 0) return 0;
  if (size <= limit) return size;
  size_t divisor = limit / step * step;
  while (divisor > 0 && size % divisor != 0) divisor -= step;
  return divisor;
}

void Stream::copy(const Copy& copy) {
  finish();
  copy_on_host(copy);
}

void Stream::fill(const Fill& fill) {
  finish();
  fill_on_host(fill);
}

bool Device::runs_target(std::string_view name) const {
  return std::ranges::count(targets_that_run_on(target()), name, &Target::name) > 0;
}

Size3 Device::choose_group_size(const KernelInfo& kernel, const Size3& global) const {
  const size_t most = max_group_size(kernel);
  const Size3& extent = limits().max_group_extent;
  size_t room = std::min(preferred_group_size(kernel), most);

  Size3 group{};
  group[0] = largest_divisor(global[0], std::min(room, extent[0]), kernel.simd_width);
  if (group[0] == 0) group[0] = largest_divisor(global[0], std::min(room, extent[0]), 1);
  // A group above the preferred size is better than one that leaves most lanes empty.
  if (group[0] < kernel.simd_width) group[0] = largest_divisor(global[0], std::min(most, extent[0]), 1);
  for (int axis = 1; axis < 3; ++axis) {
    room = std::max<size_t>(room / group[axis - 1], 1);
    group[axis] = largest_divisor(global[axis], std::min(room, extent[axis]), 1);
  }
  return group;
}

}  // namespace cruller
