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

/// What all the chips of one design share.
struct Design {
  std::string_view name;
  std::string_view target;
  unsigned version;  ///< Ten times the generation.
  unsigned threads_per_eu;
  /// The thread ids that a subslice may hand out, which on some designs have gaps. Each needs its scratch memory.
  unsigned thread_ids_per_subslice;
  /// Cached in L3, and beyond it as the page tables say, so that snooped pages stay coherent where no LLC is shared.
  uint32_t memory_control;
  L3Partition l3;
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
