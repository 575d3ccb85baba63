#pragma once

#include <functional>

#include "common/ptx_abi.h"
#include "runtime/command.h"

namespace cruller::cuda {

struct Grid {
  Size3 blocks;
  Size3 block;
  ptx::Launch launch;
};

/// The blocks of one grid are all alike, and there are at most 65,535 along y and z, so a launch may need several.
void for_each_grid(const Range& range, const ptx::Entry& entry, bool ignores_groups, size_t multiprocessors,
                   const std::function<void(const Grid&)>& start);

}  // namespace cruller::cuda
