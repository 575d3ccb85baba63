#include "cuda/grids.h"

#include <algorithm>
#include <bit>

namespace cruller::cuda {
namespace {

constexpr Size3 most_blocks = {INT32_MAX, UINT16_MAX, UINT16_MAX};
constexpr size_t square_warp_width = 4;

Size3 free_block(const Size3& global, const ptx::Entry& entry, size_t multiprocessors) {
  const Size3 threads{divide_up(global[0], entry.items_per_thread[0]), divide_up(global[1], entry.items_per_thread[1]),
                      global[2]};
  // Small enough for every multiprocessor to get several.
  const size_t most =
      std::clamp<size_t>(std::bit_floor(volume(threads) / (4 * multiprocessors)), ptx::warp_size, ptx::free_block_size);
  size_t width =
      std::min(std::bit_ceil(threads[0]), entry.wants_square_warps && threads[1] > 1 ? square_warp_width : most);
  // Wide enough for whole cache lines, and no wider than wastes few threads at the end of a row.
  while (threads[1] > 1 && width > ptx::warp_size && round_up(threads[0], width) > threads[0] + threads[0] / 32)
    width /= 2;
  const size_t height = std::min(most / width, threads[1]);
  return {width, height, std::min({most / (width * height), threads[2], size_t{64}})};
}

struct GridSplitter {
  const Range& range;
  Size3 covered;  ///< The work-items of a whole block.
  bool may_overhang;
  const std::function<void(const Grid&)>& start;
  Grid grid;

  void split(int axis) {
    if (axis == 3) return start(grid);
    const size_t whole =
        may_overhang ? divide_up(range.global[axis], covered[axis]) : range.global[axis] / covered[axis];
    auto run = [&](size_t first, size_t count) {
      grid.blocks[axis] = count;
      grid.launch.first_group[axis] = first;
      grid.launch.first_id[axis] = range.offset[axis] + first * covered[axis];
      split(axis + 1);
    };
    for (size_t first = 0; first < whole; first += most_blocks[axis])
      run(first, std::min(whole - first, most_blocks[axis]));
    if (may_overhang || range.global[axis] % covered[axis] == 0) return;
    const size_t usual = std::exchange(grid.block[axis], range.global[axis] % covered[axis]);
    run(whole, 1);
    grid.block[axis] = usual;
  }
};

}  // namespace

void for_each_grid(const Range& range, const ptx::Entry& entry, bool ignores_groups, size_t multiprocessors,
                   const std::function<void(const Grid&)>& start) {
  Grid grid{{}, ignores_groups ? free_block(range.global, entry, multiprocessors) : range.group, {}};
  grid.launch.work_dim = range.dimensions;
  for (int axis = 0; axis < 3; ++axis) {
    grid.launch.global_offset[axis] = range.offset[axis];
    grid.launch.global_size[axis] = range.global[axis];
    grid.launch.group_size[axis] = range.group[axis];
    grid.launch.group_count[axis] = divide_up(range.global[axis], range.group[axis]);
  }
  GridSplitter{range,
               {grid.block[0] * entry.items_per_thread[0], grid.block[1] * entry.items_per_thread[1], grid.block[2]},
               ignores_groups,
               start,
               grid}
      .split(0);
}

}  // namespace cruller::cuda
