// What generated code takes for granted about memory, and every device therefore ensures.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cruller {

/// An address may be this far outside a buffer and still have an offset of 32 bits from any byte in it.
inline constexpr int64_t index_slack = 4096;
/// Of a buffer, an image, and a group's private memory.
inline constexpr uint64_t largest_allocation = (uint64_t{2} << 30) - index_slack;
/// It leaves room for the idle lanes at the end of a row.
inline constexpr uint64_t largest_global_id = (uint64_t{1} << 31) - 64;

/// Unused bytes on each side of what the runtime allocates in the host's memory, a group's local memory included.
/// Kernels that were written for GPUs stray a little, and must not harm the host's heap.
inline constexpr size_t host_slack = 512;

/// Local and private memory start at a multiple of this.
inline constexpr size_t group_memory_alignment = 128;

}  // namespace cruller
