// A kernel that was written for a GPU copies a tile to local memory, waits, and then reads its neighbours there. A
// processor's caches do that by themselves, and its vectors are longer than a tile is wide.
#pragma once

#include "jit/manager/job.h"

namespace cruller::jit {

/// For a kernel whose group has a fixed size, follows what a group away from the edges does (group_trace.h). If the
/// work-items that store anything form a rectangle, and each does the same as its neighbour a fixed step further on, as
/// does the next group, then this adds two functions with Note::fused:
/// - A fast packet that reads the originals and has no barrier. Its global x counts those work-items across all groups,
///   and its local y counts the rectangle's rows. It never declines, and may run a work-item twice.
/// - A `busy` function that gives 1 for a group which that packet serves.
/// Returns whether it did.
unsigned fuse_groups(llvm::Function& item, Job& job);

}  // namespace cruller::jit
