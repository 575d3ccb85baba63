// The contract between the compiler's PTX back end and the CUDA device. It is part of the program binary format.
//
// ProgramBinary::code is PTX. An entry has its kernel's parameters, then a Launch, then a texture object for each of
// its textures. An image is a cpu::ImageView, by value, that points to device memory. All local memory is dynamic
// shared memory.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/cpu_abi.h"

namespace cruller::ptx {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned max_block_size = 1024;
inline constexpr unsigned free_block_size = 256;   ///< The most for a kernel that ignores groups.
inline constexpr unsigned buffer_alignment = 128;  ///< Sub-buffers have it too, and there is no other kind of pointer.
/// Shared memory starts with this much for the work-group collectives. It also keeps a local pointer from being null.
inline constexpr unsigned reserved_shared_memory = 256;

/// What each block does first, if KernelCode::may_start_early.
enum class Overlap : uint32_t {
  none,
  wait,             ///< It waits until the grid ahead has ended.
  wait_and_invite,  ///< Then it lets the next grid's blocks be placed.
};

/// One grid, which may be only a part of an OpenCL launch.
struct Launch {
  std::array<uint32_t, 3> global_offset;
  std::array<uint32_t, 3> global_size;
  std::array<uint32_t, 3> group_size;  ///< As enqueued.
  std::array<uint32_t, 3> group_count;
  std::array<uint32_t, 3> first_group;  ///< The number of the grid's first block.
  std::array<uint32_t, 3> first_id;     ///< The global id of that block's first thread.
  uint32_t work_dim;
  Overlap overlap;
  uint64_t printf_buffer;
};

inline constexpr uint32_t sampler_normalised = 1, sampler_address_mode = 0xe, sampler_linear = 0x20;  ///< CLK_* bits.

/// An image, as one sampler reads it.
struct Texture {
  uint32_t image = 0;    ///< The number of its argument.
  uint32_t sampler = 0;  ///< The CLK_* bits, or the number of an argument.
  bool sampler_is_argument = false;
  bool has_whole_coordinates = false;  ///< Then only the sampler's address mode counts.

  bool operator==(const Texture&) const = default;
  void fields(auto& f) { f(image, sampler, sampler_is_argument, has_whole_coordinates); }
};

/// A version of a kernel.
struct Entry {
  std::string name;
  std::vector<Texture> textures;
  cpu::ImageClass images = cpu::ImageClass::any;  ///< Of those that are not textures.
  bool needs_apart_memory = false;                ///< No byte may be reached through two arguments.

  // These are only for a kernel that ignores groups.
  std::array<uint32_t, 2> items_per_thread{1, 1};  ///< A block covers that many times its size in x and in y.
  bool is_for_any_size = false;  ///< Even for a launch whose threads are then too few to fill the card.
  bool wants_square_warps = false;

  void fields(auto& f) {
    f(name, textures, images, needs_apart_memory, items_per_thread, is_for_any_size, wants_square_warps);
  }
};

/// KernelInfo::device_data.
struct KernelCode {
  /// Blocks may have any shape, and overhang the global size.
  bool ignores_groups = false;
  /// Its entries can wait for the grid ahead of them, and so may be launched before that has ended. Only their textures
  /// must not be what that grid writes.
  bool may_start_early = false;
  std::vector<Entry> entries;  ///< The best first. The last serves any launch.

  void fields(auto& f) { f(ignores_groups, may_start_early, entries); }
};

}  // namespace cruller::ptx
