// Faults of the hardware that a driver must work around. Most show only now and then on silicon, and here always.
// docs/gen.md gives the source of each.
#pragma once

#include <string_view>

#include "sim/chip.h"
#include "sim/support.h"

namespace cruller::sim {

enum class Erratum : uint8_t {
  flag_left_unread,
  early_flag,
  compare_without_switch,
  stale_notification,
  wide_after_pow,
  response_in_r127,
  uneven_owords,
  wide_bit_field,
  jump_with_quarter,
  stateless_bytes,
  no_general_state,
  redescribed_surface,
  lone_stall,
  fourth_pipe_control,
  state_invalidation_while_busy,
  texture_invalidation_without_stall,
  flush_without_stall,
  post_sync_while_busy,
  walker_without_flush,
  empty_walker,
  many_urb_entries,
  read_only_shortcut,
};

struct ErratumFacts {
  std::string_view name;  ///< Intel's, if it begins with `Wa`.
  uint8_t first_version;
  uint8_t last_version;
  std::string_view rule;
};

/// In the order of Erratum.
inline constexpr ErratumFacts errata[] = {
    {"WaClearArfDependenciesBeforeEot", 80, 90, "a thread must read each flag that it has written before it ends"},
    {"WaCMPInstFlagDepClearedEarly", 70, 70, "a SIMD16 cmp of dwords must write null:d"},
    {"WaCMPInstNullDstForcesThreadSwitch", 70, 75, "cmp to null needs {Switch}"},
    {"WaResetN0BeforeGatewayMessage", 90, 90, "a thread must clear n0 before each barrier"},
    {"NarrowAfterPow", 80, 90, "the instruction after pow or fdiv must not write two registers"},
    {"NoOverlapInR127", 80, 90, "a response that overlaps its payload must not reach r127"},
    {"EvenOwords", 70, 80, "from two registers into one, the destination must fill one oword, or both evenly"},
    {"WaForceSIMD8ForBFIInstruction", 75, 75, "bfi1 and bfi2 have at most eight lanes"},
    {"NoQuarterOnJmpi", 80, 80, "jmpi takes no QtrCtrl"},
    {"WaNoA32ByteScatteredStatelessMessages", 80, 80, "scattered bytes need a surface, or 64-bit addresses"},
    {"GeneralStateSizeForSlm", 80, 80, "local memory needs a General State Buffer Size that is not 0"},
    {"WaSamplerCacheFlushBetweenRedescribedSurfaceReads", 80, 90,
     "memory is sampled in a second format only after a texture cache invalidation"},
    {"WaFlushOpOnCSStall", 70, 75, "a stall needs a flush, another stall or a post-sync operation"},
    {"WaCsStallAtEveryFourthPipecontrol", 70, 70, "every fourth PIPE_CONTROL that flushes must stall"},
    {"StallBeforeStateInvalidation", 70, 80, "the state cache is invalidated only with or after a stall"},
    {"StallWithTextureInvalidation", 90, 90, "in GPGPU mode, invalidating the texture cache needs the stall bit"},
    {"StallWithFlush", 80, 80, "in GPGPU mode, a flush or a post-sync operation needs the stall bit"},
    {"WaStallBeforePostSyncOpOnGPGPU", 90, 90, "a stall must come between a walker and a post-sync operation"},
    {"MediaStateFlushAfterWalker", 80, 90, "MEDIA_STATE_FLUSH must follow GPGPU_WALKER"},
    {"WaIndirectDispatchPredicate", 70, 90, "a walker must have at least one group"},
    {"WaDisableIndirectDataAndFlushGPGPUWalker", 80, 90, "there are at most 63 URB entries"},
    {"WaDisableLSQCROPERFforOCL", 80, 90, "an image fence needs L3SQCREG4's read-only shortcut turned off"},
};
static_assert(std::size(errata) == static_cast<size_t>(Erratum::read_only_shortcut) + 1);

/// Throws Fault unless the rule holds, or does not bind this chip.
inline void keep_to(Erratum erratum, const Chip& chip, bool holds) {
  if (holds) return;
  const ErratumFacts& facts = errata[static_cast<int>(erratum)];
  if (facts.first_version <= chip.version && chip.version <= facts.last_version &&
      !(chip.waived >> static_cast<int>(erratum) & 1))
    throw Fault(facts.rule, " (", facts.name, ")");
}

}  // namespace cruller::sim
