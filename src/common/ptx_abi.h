// The contract between the compiler's PTX back end and the CUDA device. It is part of the program binary format.
//
// ProgramBinary::code is PTX. An entry has its kernel's parameters and then a Launch. An image is a cpu::ImageView,
// by value, that points to device memory. All local memory is dynamic shared memory.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/cpu_abi.h"

namespace cruller::ptx {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned max_block_size = 1024;
inline constexpr unsigned free_block_size = 256;  ///< The most for a kernel that ignores groups.
/// Shared memory starts with this much for the work-group collectives. It also keeps a local pointer from being null.
inline constexpr unsigned reserved_shared_memory = 256;

/// One grid, which may be only a part of an OpenCL launch.
struct Launch {
  std::array<uint32_t, 3> global_offset;
  std::array<uint32_t, 3> global_size;
  std::array<uint32_t, 3> group_size;  ///< As enqueued.
  std::array<uint32_t, 3> group_count;
  std::array<uint32_t, 3> first_group;  ///< The number of the grid's first block.
  std::array<uint32_t, 3> first_id;     ///< The global id of that block's first thread.
  uint32_t work_dim;
  uint32_t unused;
  uint64_t printf_buffer;
};

/// A version of a kernel.
struct Entry {
  std::string name;
  cpu::ImageClass images = cpu::ImageClass::any;

  /// Above 1 only if the kernel ignores groups. A block then covers that many times its width in x, and no two
  /// arguments may share memory.
  uint32_t items_per_thread = 1;

  void fields(auto& f) { f(name, images, items_per_thread); }
};

/// KernelInfo::device_data.
struct KernelCode {
  /// Blocks may have any shape, and overhang the global size.
  bool ignores_groups = false;
  std::vector<Entry> entries;  ///< The best first. The last serves any launch.

  void fields(auto& f) { f(ignores_groups, entries); }
};

}  // namespace cruller::ptx
