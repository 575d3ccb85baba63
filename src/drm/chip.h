#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace cruller::drm {

/// What a batch writes to share out the L3 cache, without and with a part for local memory.
struct L3Partition {
  uint32_t plain;
  uint32_t with_local_memory;
  uint32_t credits = 0;  ///< L3SQCREG1, on Gen7.
};

/// MEDIA_VFE_STATE's Per Thread Scratch Space, which counts units, or doubles the size with each step.
struct ScratchSizes {
  uint32_t unit;
  uint32_t most;
  bool doubles;
};

/// Which manual gives the commands' lengths and fields. Gen9 only adds to Gen8's.
enum class Layout : uint8_t { gen7, gen8, gen9 };

/// All that the driver does differently from one generation to the next. No other file tests a version.
struct Generation {
  std::string_view target;
  unsigned version;  ///< Ten times the generation.
  Layout layout = Layout::gen7;
  unsigned max_lanes = 16;
  unsigned surface_state_dwords = 8;
  unsigned max_3d_side = 2048;  ///< Width and height of a 3D surface.
  ScratchSizes scratch;
  bool has_own_addresses = false;  ///< A process pins its objects. Otherwise the kernel relocates each batch.
  bool has_indirect_data = false;  ///< Otherwise the payload goes through the CURBE, whole for each thread.
  bool has_one_l3_register = false;
  bool has_channel_selects = false;
  bool has_plain_tiles = false;  ///< Gen7 may swizzle a tile's addresses by the memory's channels.
  bool has_image_fence = false;
  bool writes_images_through_render_cache = false;
  bool stalls_to_invalidate_textures = false;
  bool preempts_between_groups = false;
  bool masks_pipeline_select = false;
  bool doubles_local_memory = false;  ///< Shared Local Memory Size is an exponent, and not a count of 4 KiB.
  bool packs_1d_layers = false;       ///< They lie side by side, and their pitch counts pixels.
};

/// What all the chips of one design share.
struct Design {
  std::string_view name;
  const Generation& generation;
  unsigned threads_per_eu;
  /// The thread ids that a subslice may hand out, which on some designs have gaps. Each needs its scratch memory.
  unsigned thread_ids_per_subslice;
  /// Cached in L3, and beyond it as the page tables say, so that snooped pages stay coherent where no LLC is shared.
  uint32_t memory_control;
  L3Partition l3;
  std::string_view simulated_as;
  unsigned curbe_registers = 2016;  ///< What the URB leaves for it.
};

struct Chip {
  const Design& design;
  std::string_view tier;
  unsigned subslices;        ///< With any that are fused off.
  unsigned eus;              ///< For Gen7, where the kernel does not count them.
  std::string_view pci_ids;  ///< In hexadecimal.
};

std::span<const Chip> all_chips();
const Chip* find_chip(uint16_t pci_id);

}  // namespace cruller::drm
