// All that the code generator does differently from one generation to the next. No other file tests a version.
#pragma once

#include <cstdint>
#include <string_view>

#include "common/gen_abi.h"

namespace cruller::gen {

enum class Encoding : uint8_t { gen7, gen8 };

/// One binary serves every chip of a generation, so each entry has the limits of its Atom as well.
struct Generation {
  std::string_view target;
  Encoding encoding;
  unsigned max_lanes;
  unsigned dispatched_scratch_size;  ///< The most for each thread that MEDIA_VFE_STATE can ask for.

  // The EU.
  unsigned jmpi_unit = 1;           ///< In bytes.
  unsigned max_ternary_lanes = 16;  ///< Of three-source instructions.
  unsigned max_compare_lanes = 16;  ///< Of a `cmp` to anything but `null:d` (WaCMPInstFlagDepClearedEarly).
  bool has_goto = false;            ///< Otherwise control flow must be structured, for `if` and `endif`.
  bool has_doubles = false;
  bool has_half_type = false;        ///< Otherwise there are `f16to32` and `f32to16`.
  bool has_scalar_multiply = false;  ///< Dword by dword. The Atoms' region rules make it useless for vectors.
  bool has_math_immediates = false;
  bool has_math_modifiers = false;  ///< Intel's assembler refuses them before Gen8.
  bool has_free_regions = false;    ///< Otherwise a destination in two registers needs its sources in two.
  bool keeps_denormals = false;     ///< The driver sets Denorm Mode.
  bool has_second_accumulator = false;
  bool compare_needs_switch = false;      ///< WaCMPInstNullDstForcesThreadSwitch.
  bool reads_flags_before_end = false;    ///< WaClearArfDependenciesBeforeEot.
  bool clears_notification = false;       ///< WaResetN0BeforeGatewayMessage.
  bool needs_local_memory_index = false;  ///< The kernel must copy it from r0.0 to sr0.1.

  // Messages.
  bool has_data_port_1 = false;
  bool has_image_fence = false;  ///< Without it there are no `read_write` images.
  bool has_split_send = false;
  bool has_level_zero_sampling = false;  ///< `sample_lz` and `ld_lz`.
  bool has_headerless_typed_messages = false;
  uint32_t barrier_id_mask = 0x0f000000;
};

inline constexpr Generation gen7{.target = "gen7",
                                 .encoding = Encoding::gen7,
                                 .max_lanes = 16,
                                 .dispatched_scratch_size = 12 << 10,
                                 .jmpi_unit = 8,
                                 .max_ternary_lanes = 8,
                                 .max_compare_lanes = 8,
                                 .compare_needs_switch = true};

inline constexpr Generation gen7_5{.target = "gen7.5",
                                   .encoding = Encoding::gen7,
                                   .max_lanes = 16,
                                   .dispatched_scratch_size = max_scratch_size,
                                   .compare_needs_switch = true,
                                   .needs_local_memory_index = true,
                                   .has_data_port_1 = true};

inline constexpr Generation gen8{.target = "gen8",
                                 .encoding = Encoding::gen8,
                                 .max_lanes = 32,
                                 .dispatched_scratch_size = max_scratch_size,
                                 .has_goto = true,
                                 .has_doubles = true,
                                 .has_half_type = true,
                                 .has_scalar_multiply = true,
                                 .has_math_immediates = true,
                                 .has_math_modifiers = true,
                                 .has_free_regions = true,
                                 .keeps_denormals = true,
                                 .has_second_accumulator = true,
                                 .reads_flags_before_end = true,
                                 .has_data_port_1 = true,
                                 .has_image_fence = true};

inline constexpr Generation gen9 = [] {
  Generation next = gen8;
  next.target = "gen9";
  next.has_split_send = next.has_level_zero_sampling = next.has_headerless_typed_messages = true;
  next.clears_notification = true;
  next.barrier_id_mask = 0x8f000000;
  return next;
}();

inline constexpr Generation generations[] = {gen7, gen7_5, gen8, gen9};

constexpr const Generation* find_generation(std::string_view target) {
  for (const Generation& generation : generations) {
    if (generation.target == target) return &generation;
  }
  return nullptr;
}

}  // namespace cruller::gen
