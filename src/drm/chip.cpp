#include "drm/chip.h"

#include <cstdio>

namespace cruller::drm {
namespace {

constexpr Generation gen7{
    .target = "gen7", .version = 70, .scratch = {1 << 10, 12 << 10, false}, .writes_images_through_render_cache = true};
constexpr Generation gen7_5{
    .target = "gen7.5", .version = 75, .scratch = {2 << 10, 2 << 20, true}, .has_channel_selects = true};
constexpr Generation gen8{.target = "gen8",
                          .version = 80,
                          .layout = Layout::gen8,
                          .max_lanes = 32,
                          .surface_state_dwords = 16,
                          .scratch = {1 << 10, 2 << 20, true},
                          .has_own_addresses = true,
                          .has_indirect_data = true,
                          .has_one_l3_register = true,
                          .has_channel_selects = true,
                          .has_plain_tiles = true,
                          .has_image_fence = true};
constexpr Generation gen9 = [] {
  Generation next = gen8;
  next.target = "gen9";
  next.version = 90;
  next.layout = Layout::gen9;
  next.max_3d_side = 16384;
  next.masks_pipeline_select = next.doubles_local_memory = next.packs_1d_layers = true;
  next.stalls_to_invalidate_textures = next.preempts_between_groups = true;
  return next;
}();

// Gen7's are L3CNTLREG2, from the manuals' validated configurations: 16 ways each for data and for read-only clients.
// Broadwell's and Gen9's are L3CNTLREG, with the values that Intel's driver writes.
constexpr L3Partition ivy_bridge_l3{0x02040040, 0x020400a1, 0x00730000};
constexpr L3Partition bay_trail_l3{0x02040040, 0x02040001, 0x00d30000};
constexpr L3Partition haswell_l3{0x02040040, 0x020400a1, 0x00610000};
constexpr L3Partition braswell_l3{0x60000060, 0x60000021};
constexpr L3Partition core_l3{0x80000340, 0x60000321};
constexpr L3Partition single_bank_l3{0x60000340, 0x60000321};  // Broxton's volume 6, "Single-Bank Allocation Options".

constexpr Design ivy_bridge_gt1{"Ivy Bridge", gen7, 6, 64, 1, ivy_bridge_l3, "ivb-gt1", 992};
constexpr Design ivy_bridge{"Ivy Bridge", gen7, 8, 64, 1, ivy_bridge_l3, "ivb"};
constexpr Design bay_trail{"Bay Trail", gen7, 8, 32, 1, bay_trail_l3, "byt", 992};
constexpr Design haswell{"Haswell", gen7_5, 7, 128, 1, haswell_l3, "hsw"};
constexpr Design broadwell{"Broadwell", gen8, 7, 56, 0x18, core_l3, "bdw"};
constexpr Design braswell{"Braswell", gen8, 7, 56, 0x18, braswell_l3, "chv"};
constexpr Design skylake{"Skylake", gen9, 7, 56, 2, core_l3, "skl"};
constexpr Design kaby_lake{"Kaby Lake", gen9, 7, 56, 2, core_l3, "skl"};
constexpr Design coffee_lake{"Coffee Lake", gen9, 7, 56, 2, core_l3, "skl"};
constexpr Design apollo_lake{"Apollo Lake", gen9, 6, 36, 2, core_l3, "bxt"};
constexpr Design apollo_lake_2x6{"Apollo Lake", gen9, 6, 36, 2, single_bank_l3, "bxt-2x6"};
constexpr Design gemini_lake{"Gemini Lake", gen9, 6, 36, 2, core_l3, "bxt"};

// Gen9 numbers its threads as if each slice had four subslices (MEDIA_VFE_STATE, Scratch Space Base Pointer).
constexpr Chip known_chips[] = {
    {ivy_bridge_gt1, "GT1", 1, 6, "0152 0156 015a"},
    {ivy_bridge, "GT2", 2, 16, "0162 0166 016a"},
    {bay_trail, "", 1, 4, "0155 0157 0f30 0f31 0f32 0f33"},
    {haswell, "GT1", 1, 10,
     "0402 0406 040a 040b 040e 0a02 0a06 0a0a 0a0b 0a0e 0c02 0c06 0c0a 0c0b 0c0e 0d02 0d06 0d0a 0d0b 0d0e"},
    {haswell, "GT2", 2, 20,
     "0412 0416 041a 041b 041e 0a12 0a16 0a1a 0a1b 0a1e 0c12 0c16 0c1a 0c1b 0c1e 0d12 0d16 0d1a 0d1b 0d1e"},
    {haswell, "GT3", 4, 40,
     "0422 0426 042a 042b 042e 0a22 0a26 0a2a 0a2b 0a2e 0c22 0c26 0c2a 0c2b 0c2e 0d22 0d26 0d2a 0d2b 0d2e"},
    {broadwell, "GT1", 2, 12, "1602 1606 160a 160b 160d 160e"},
    {broadwell, "GT2", 3, 24, "1612 1616 161a 161b 161d 161e"},
    {broadwell, "GT3", 6, 48, "1622 1626 162a 162b 162d 162e"},
    {braswell, "", 2, 12, "22b0 22b1 22b2 22b3"},
    {skylake, "GT1", 4, 12, "1902 1906 190a 190b 190e"},
    {skylake, "GT2", 4, 24, "1912 1913 1915 1916 1917 191a 191b 191d 191e 1921"},
    {skylake, "GT3", 8, 48, "1923 1926 1927 192b 192d"},
    {skylake, "GT4", 12, 72, "192a 1932 193a 193b 193d"},
    {kaby_lake, "GT1", 4, 12, "5902 5906 5908 590a 590b 590e"},
    {kaby_lake, "GT1.5", 4, 18, "5913 5915"},
    {kaby_lake, "GT2", 4, 24, "5912 5916 5917 591a 591b 591c 591d 591e 5921 87c0"},
    {kaby_lake, "GT3", 8, 48, "5923 5926 5927"},
    {kaby_lake, "GT4", 12, 72, "593b"},
    {coffee_lake, "GT1", 4, 12, "3e90 3e93 3e99 3e9c 3ea1 3ea4 9b21 9ba0 9ba2 9ba4 9ba5 9ba8 9baa 9bab 9bac"},
    {coffee_lake, "GT2", 4, 24,
     "3e91 3e92 3e94 3e96 3e98 3e9a 3e9b 3ea0 3ea3 3ea9 87ca 9b41 9bc0 9bc2 9bc4 9bc5 9bc6 9bc8 9bca 9bcb 9bcc 9be6 "
     "9bf6"},
    {coffee_lake, "GT3", 8, 48, "3ea2 3ea5 3ea6 3ea7 3ea8"},
    {apollo_lake, "3x6", 4, 18, "0a84 1a84 5a84"},
    {apollo_lake_2x6, "2x6", 4, 12, "1a85 5a85"},
    {gemini_lake, "3x6", 4, 18, "3184"},
    {gemini_lake, "2x6", 4, 12, "3185"},
};

}  // namespace

std::span<const Chip> all_chips() { return known_chips; }

const Chip* find_chip(uint16_t pci_id) {
  char text[5];
  std::snprintf(text, sizeof text, "%04x", pci_id);
  for (const Chip& chip : known_chips) {
    if (chip.pci_ids.find(text) != std::string_view::npos) return &chip;
  }
  return nullptr;
}

}  // namespace cruller::drm
