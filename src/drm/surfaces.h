// RENDER_SURFACE_STATE and SAMPLER_STATE ("Command Reference: Structures"). Each function returns a heap offset.
#pragma once

#include "drm/batch.h"
#include "runtime/image_format.h"

namespace cruller::drm {

/// Media block messages need this of a linear surface.
inline constexpr size_t media_block_pitch_alignment = 64;

/// An image as it lies in the GPU's memory.
struct Surface {
  Address start;
  ImageLayout layout;
  Tiling tiling = Tiling::linear;
};

/// The bytes from one slice or layer to the next that the sampler expects.
size_t surface_slice_pitch(const Design& design, const ImageLayout& layout);

/// The untyped view of all the addresses that kernels use.
uint32_t add_window_surface(Batch& batch);
uint32_t add_image_surface(Batch& batch, const Surface& surface, bool to_write);
uint32_t add_binding_table(Batch& batch, std::span<const uint32_t> surfaces);
/// The samplers of gen::sampler_table, in the dynamic heap.
uint32_t add_sampler_table(Batch& batch);

}  // namespace cruller::drm
