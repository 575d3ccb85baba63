// The commands of the GPGPU pipeline ("Command Reference: Instructions" in each chip's manual).
#pragma once

#include <array>

#include "drm/batch.h"

namespace cruller::drm {

/// PIPE_CONTROL's second dword.
enum PipeControl : uint32_t {
  depth_cache_flush = 1 << 0,
  state_cache_invalidation = 1 << 2,
  constant_cache_invalidation = 1 << 3,
  dc_flush = 1 << 5,
  texture_cache_invalidation = 1 << 10,
  instruction_cache_invalidation = 1 << 11,
  render_target_cache_flush = 1 << 12,
  write_immediate_data = 1 << 14,
  command_streamer_stall = 1 << 20,
};

/// What MEDIA_VFE_STATE sets.
struct FrontEnd {
  unsigned threads = 0;
  ObjectRef scratch{};
  uint32_t scratch_code = 0;
  uint32_t curbe_registers = 0;

  bool operator==(const FrontEnd&) const = default;
};

/// Per Thread Scratch Space: the code for at least `size` bytes, and the bytes that it gives.
std::pair<uint32_t, uint32_t> encode_scratch_size(const Design& design, uint32_t size);

/// One GPGPU_WALKER, and its INTERFACE_DESCRIPTOR_DATA.
struct Walker {
  Address kernel;
  uint32_t binding_table = 0;  ///< In the surface heap.
  uint32_t surface_count = 0;
  uint32_t sampler_table = 0;  ///< In the dynamic heap, like the payload.
  uint32_t sampler_count = 0;
  uint32_t local_memory_size = 0;
  bool uses_barrier = false;
  bool fences_images = false;
  bool writes_images = false;
  uint32_t simd_width = 8;
  uint32_t work_items = 1;  ///< Of a group.
  std::array<uint32_t, 3> groups{};
  uint32_t payload = 0;
  uint32_t payload_size = 0;
  uint32_t per_thread_registers = 0;
  uint32_t cross_thread_registers = 0;

  uint32_t threads() const { return (work_items + simd_width - 1) / simd_width; }
};

void emit_pipe_control(Batch& batch, uint32_t flags);
/// Selects the GPGPU pipeline and points it at the batch's heaps.
void emit_batch_start(Batch& batch);
// These two need an idle pipeline.
void emit_l3_partition(Batch& batch, bool with_local_memory);
void emit_front_end(Batch& batch, const FrontEnd& front_end);
/// The pipeline is idle after it, and its writes have left the caches that they went through.
void emit_walker(Batch& batch, const Walker& walker);
/// Of an idle pipeline.
void emit_clock_reading(Batch& batch);
void emit_batch_end(Batch& batch);

}  // namespace cruller::drm
