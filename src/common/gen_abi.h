// The contract between the compiler's Gen back end and the Gen device. It is part of the program binary format.
//
// Addresses. Every buffer, and the program's data, printf and scratch memory, lies in [null_page_size, window_size) of
// the GPU's address space. Code computes with 32 bits of a pointer, and reaches memory through one RAW buffer surface
// that covers the window, so a buffer argument needs no surface state. General State Base Address is 0, which makes
// the scratch pointer in r0.5 such an address too.
//
// A thread's registers start as:
//
//   r0  local-id{KernelCode::local_id_count}  constants
//   local-id  = one u16 for each lane, padded to whole registers
//   constants = one u32 for each of KernelCode::constants, padded to whole registers
//
// Gen8 and later get that order from the walker's indirect data: in memory, the constants (cross-thread) and then each
// thread's local ids (per-thread). Gen7 and 7.5 get it from the CURBE, with both parts as per-thread data.
// Lanes take a group's work-items in order, x fastest; the walker's right mask turns off those beyond the last.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/program_binary.h"

namespace cruller::gen {

inline constexpr uint32_t register_size = 32;
inline constexpr uint32_t window_size = 1U << 31;
inline constexpr uint32_t null_page_size = 1U << 16;
inline constexpr uint32_t max_group_size = 256;
inline constexpr uint32_t max_scratch_size = 2 << 20;  ///< For each thread.

/// The binding table: the window, and then the kernel's image arguments in order.
inline constexpr uint32_t window_surface = 0;
inline constexpr uint32_t first_image_surface = 1;

/// All kernels share one table of samplers, whose border colour is (0, 0, 0, 0). These are their CLK_* bits.
inline constexpr std::array<uint32_t, 12> sampler_table = {
    0x12, 0x22,  // Clamp to edge: nearest, linear.
    0x14, 0x24,  // Clamp to border.
    0x13, 0x23,  // The rest take normalised coordinates. Clamp to edge.
    0x15, 0x25,  // Clamp to border.
    0x17, 0x27,  // Repeat.
    0x19, 0x29,  // Mirrored repeat.
};

/// Only a kernel that has a `read_write` image flushes the sampler's cache, for which the driver must prepare.
inline bool fences_images(const KernelInfo& kernel) {
  return std::ranges::any_of(
      kernel.args, [](const KernelArg& arg) { return arg.kind == ArgKind::image && arg.access == Access::read_write; });
}

/// ProgramBinary::code.
struct CodeImage {
  std::string instructions;  ///< Of all kernels, with the padding that the EU's prefetch needs.
  /// The program's constants and variables, zero-filled up to `data_size`. Its address, aligned to 128 bytes, is
  /// Launch::data_address, and is added to the 32 bits at each of `data_fixups`.
  std::string data;
  uint32_t data_size = 0;
  std::vector<uint32_t> data_fixups;

  void fields(auto& f) { f(instructions, data, data_size, data_fixups); }
};

/// KernelInfo::device_data. The walker's SIMD size is KernelInfo::simd_width.
struct KernelCode {
  uint32_t entry = 0;  ///< In CodeImage::instructions; a multiple of 64.
  uint32_t size = 0;
  uint32_t local_id_count = 1;  ///< 1 to 3: x, y, z.
  /// Which dwords of the launch's inputs the kernel wants; never empty. The inputs are, with no padding: a Launch, the
  /// argument block rounded up to whole dwords, an ImageInfo for each image argument, and `literals`. An image's place
  /// in the argument block is not read.
  std::vector<uint32_t> constants;
  std::vector<uint32_t> literals;  ///< Numbers that the code wants in registers.
  uint32_t scratch_size = 0;       ///< Bytes for each thread, of spills and private memory; not rounded.
  bool uses_barrier = false;
  bool uses_sampler = false;

  void fields(auto& f) {
    f(entry, size, local_id_count, constants, literals, scratch_size, uses_barrier, uses_sampler);
  }
};

/// One walker, whose group ids start at 0. Unused dimensions have size 1 and offset 0, and every global id fits in 32
/// bits. A launch whose last groups are smaller is up to eight walkers, which differ in the last three arrays.
struct Launch {
  std::array<uint32_t, 3> global_offset;
  std::array<uint32_t, 3> global_size;
  std::array<uint32_t, 3> group_size;   ///< As enqueued.
  std::array<uint32_t, 3> group_count;  ///< Of the whole launch, rounded up.
  std::array<uint32_t, 3> local_size;   ///< Of this walker's groups.
  std::array<uint32_t, 3> first_group;  ///< The id of this walker's first group.
  std::array<uint32_t, 3> first_id;     ///< global_offset + first_group * group_size.
  uint32_t work_dim;
  uint32_t data_address;
  uint32_t printf_address;
  uint32_t arguments_address;  ///< Of a copy of the argument block, aligned to 128 bytes, if the kernel wants this.
};

/// Sizes that an image type lacks are 1.
///
/// An image's surface has the image's own format and type (1D, 2D or 3D, with Surface Array for arrays); one made from
/// a buffer with `image1d_buffer_t` is a SURFTYPE_BUFFER. Reads go through the sampler, and writes are typed writes.
struct ImageInfo {
  int32_t width;
  int32_t height;
  int32_t depth;          ///< Or the number of layers, of both kinds of array.
  int32_t channel_order;  ///< CL_R and so on.
  int32_t channel_type;   ///< CL_UNORM_INT8 and so on.
};

}  // namespace cruller::gen
