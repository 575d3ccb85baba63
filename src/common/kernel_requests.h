// What a kernel asks of the host, on every device. It is part of the program binary format.
//
// A request is a record of the printf buffer (kernel_io.h) whose `format` is a Request. All its fields are u32, a
// `string` is an index into ProgramBinary::printf_strings, and event 0 is none. kernels/common/requests.cl writes them.
//
//   enqueue    = event wait_count wait* kernel:string dimensions offset[3] global[3] group[3]
//                local_count local_size* block_size byte*          `group` is zeros if it is left open
//   marker     = event wait_count wait*
//   set_status = event status
//   profile    = event address[2]                                  where `times_kernel` is to put the event's times
//   stray      = place:string object:string writes size[2] offset[2] object_size[2] global_id[3]
#pragma once

#include <cstdint>
#include <string_view>

#include "common/program_binary.h"

namespace cruller {

enum class Request : uint32_t { enqueue = 1U << 31, marker, set_status, profile, stray };

/// The compiler adds kernels and arguments that the host does not see, and their names start with this.
inline constexpr std::string_view hidden_prefix = "__cruller_";
inline bool is_hidden(std::string_view name) { return name.starts_with(hidden_prefix); }

/// A block's kernel takes the block, and then its local memory. This one's block is four u64: an address or 0, an
/// event, and its two times.
inline constexpr std::string_view times_kernel = "__cruller_store_times";

/// With `-cruller-check-bounds`, a kernel's arguments are followed by one of these for each that `has_extent`.
struct Extent {
  uint64_t offset;  ///< Of the pointer in its object.
  uint64_t size;
};
inline constexpr Extent unknown_extent{uint64_t{1} << 61, uint64_t{1} << 62};
inline bool has_extent(ArgKind kind) {
  return kind == ArgKind::global || kind == ArgKind::constant || kind == ArgKind::local;
}

}  // namespace cruller
