// The contract between the compiler's CPU back end and the CPU device. It is part of the program binary format.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace cruller::cpu {

/// The host functions that generated code may call.
enum class Import : uint8_t { image_base, memcpy, memmove, memset };

/// Add the address of `import` to the 64 bits at `offset` in the loaded image.
struct Fixup {
  uint64_t offset = 0;
  Import import = Import::image_base;

  void fields(auto& f) { f(offset, import); }
};

/// An image is loaded at a multiple of this, whatever size the system's pages have.
inline constexpr uint64_t image_page_size = 4096;

/// ProgramBinary::code: a program, linked flat. The first `executable_size` bytes (whole image pages) are code and
/// constants; the rest, zero-filled from the end of `bytes` up to `size`, is writable.
struct CodeImage {
  std::string bytes;
  uint64_t executable_size = 0;
  uint64_t size = 0;
  std::vector<Fixup> fixups;

  void fields(auto& f) { f(bytes, executable_size, size, fixups); }
};

/// KernelInfo::device_data.
struct KernelCode {
  uint64_t entry = 0;  ///< The offset of its `Entry` in the image.
  /// Nothing ties its work-items to their groups, so a Span may have any bounds.
  bool ignores_groups = false;
  /// A thread's scratch memory is `scratch_size` bytes, and `scratch_per_item` more for each work-item of a group
  /// whose width is rounded up to a multiple of KernelInfo::simd_width.
  uint64_t scratch_size = 0;
  uint64_t scratch_per_item = 0;
  uint32_t cost = 1;  ///< A rough count of instructions for each work-item, for dividing work among threads.

  void fields(auto& f) { f(entry, ignores_groups, scratch_size, scratch_per_item, cost); }
};

/// A variant may have a second kernel, named with this suffix. It has the same arguments, and touches only those whose
/// `access` it gives as `write_only`, which the variant never reads. There it sets all bits of each byte that the
/// variant would write. Which those are depends on the range and on the `read_only` arguments alone.
inline constexpr const char* footprint_suffix = ".footprint";

/// One launch. Unused dimensions have size 1 and offset 0.
struct Launch {
  std::array<uint64_t, 3> global_offset;
  std::array<uint64_t, 3> global_size;
  std::array<uint64_t, 3> group_size;   ///< As enqueued; the last group of a dimension may be smaller.
  std::array<uint64_t, 3> group_count;  ///< Rounded up.
  uint64_t work_dim;
  void* printf_buffer;
  /// 1 if it is certain that no byte that may be written can be reached through two of the arguments, or else 0.
  uint64_t buffers_are_apart;
};

/// A box of work-items that is not empty, counted from the global offset. Unless the kernel ignores groups, each bound
/// is a multiple of the group's size or is the global size.
struct Span {
  std::array<uint64_t, 3> begin;
  std::array<uint64_t, 3> end;
};

inline constexpr size_t memory_alignment = 128;  ///< Of the argument block, local memory and scratch memory.

/// Runs a span on the calling thread, with MXCSR or FPCR at its default (round to nearest, denormals kept).
using Entry = void (*)(const void* args, const Launch* launch, const Span* span, void* local_memory, void* scratch);

/// Which formats all a kernel's images have. kernels/images/image.h describes them.
enum class ImageClass : uint8_t { any, r8, rgba8, usual };
/// CL_UNORM_INT8 and 16, the six integer types, and CL_FLOAT. A usual image has one of these, and is not sRGB.
inline constexpr std::array<int32_t, 9> usual_channel_types = {0x10D2, 0x10D3, 0x10D7, 0x10D8, 0x10D9,
                                                               0x10DA, 0x10DB, 0x10DC, 0x10DE};

/// What an image argument's handle points to. Sizes that an image type lacks are 1.
struct ImageView {
  void* data;
  int32_t width;
  int32_t height;
  int32_t depth;  ///< Or the number of layers, of both kinds of array.
  int32_t pixel_size;
  int64_t row_pitch;
  int64_t slice_pitch;    ///< Between slices or layers.
  int32_t channel_order;  ///< CL_R and so on.
  int32_t channel_type;   ///< CL_UNORM_INT8 and so on.
};

}  // namespace cruller::cpu
