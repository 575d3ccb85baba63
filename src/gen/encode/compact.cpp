// "EU Compact Instructions". Each field of the 64-bit form either copies bits of the 128-bit form, or indexes a table
// of their common values. An instruction compacts if those fields account for every bit that it has set.
#include <algorithm>
#include <span>

#include "gen/encode/encode.h"

namespace cruller::gen {
namespace {

struct BitRange {
  uint8_t high = 0;
  uint8_t low = 1;
};

struct CompactField {
  uint8_t position;
  std::array<BitRange, 5> ranges;  ///< Most significant first.
  std::span<const uint64_t> table{};
};

constexpr uint64_t controls[] = {0x2,    0x4000, 0x4001,  0x4002,  0x4003,  0x4004,  0x4005,  0x4007,
                                 0x4008, 0x4009, 0x400d,  0x6000,  0x6001,  0x6002,  0x6003,  0x6004,
                                 0x6005, 0x6007, 0x6009,  0x600d,  0x6010,  0x6100,  0x8000,  0x8002,
                                 0x8004, 0x8100, 0x16000, 0x16010, 0x18000, 0x18100, 0x28000, 0x28100};
constexpr uint64_t gen7_data_types[] = {0x8001, 0x8020, 0x8021, 0x8061, 0x80bd, 0x82fd, 0x83a1, 0x83a5,
                                        0x83bd, 0x8421, 0x8c20, 0x8c21, 0x94a5, 0x9ca4, 0x9ca5, 0xf3bd,
                                        0xf79d, 0xf7bc, 0xf7bd, 0xffbc, 0x20c,  0x803d, 0x80a5, 0x8420,
                                        0x94a4, 0x9c84, 0xa509, 0xdfbd, 0xffbd, 0xbdac, 0xa528, 0xad28};
constexpr uint64_t gen8_data_types[] = {0x40001, 0x40040, 0x40041, 0x400c1, 0x4015d, 0x405dd, 0x40741, 0x40745,
                                        0x4075d, 0x41041, 0x43040, 0x43041, 0x45145, 0x47144, 0x47145, 0x5c75d,
                                        0x5d71d, 0x5d75c, 0x5d75d, 0x5f75c, 0x40c,   0x4005d, 0x40145, 0x41040,
                                        0x45144, 0x47104, 0x49209, 0x5775d, 0x5f75d, 0x4f34c, 0x49248, 0x4b248};
/// Entry 10 is left out, since the manuals and Mesa disagree on it for Gen7.
constexpr uint64_t subregisters[] = {0x0,    0x1,    0x8,        0xf,    0x10,   0x80,   0x100,  0x180,
                                     0x200,  0x210,  UINT64_MAX, 0x1000, 0x1001, 0x1081, 0x1082, 0x1083,
                                     0x1084, 0x1087, 0x1088,     0x108e, 0x108f, 0x1180, 0x11e8, 0x2000,
                                     0x2180, 0x3000, 0x3c87,     0x4000, 0x5000, 0x6000, 0x7000, 0x701c};
constexpr uint64_t source_regions[] = {0x0,   0x2,   0x10,  0x12,  0x18,  0x20,  0x28,  0x48,  0x50,  0x70,  0x78,
                                       0x300, 0x302, 0x308, 0x310, 0x312, 0x320, 0x328, 0x338, 0x340, 0x342, 0x348,
                                       0x350, 0x360, 0x368, 0x370, 0x371, 0x378, 0x468, 0x469, 0x46a, 0x588};
constexpr uint64_t ternary_controls[] = {0x806001, 0x6001, 0x8001, 0x8021};
constexpr uint64_t ternary_sources[] = {0x7272720f000, 0x7272720f002, 0x7272720f008, 0x7272720f020};

constexpr CompactField common_fields[] = {
    {0, {{{6, 0}}}},
    {18, {{{100, 96}, {68, 64}, {52, 48}}}, subregisters},
    {23, {{{27, 24}, {28, 28}}}},
    {30, {{{88, 77}}}, source_regions},
    {35, {{{120, 109}}}, source_regions},
    {40, {{{108, 101}, {76, 69}, {60, 53}}}},
};
constexpr CompactField gen7_fields[] = {
    {8, {{{90, 89}, {31, 31}, {23, 8}}}, controls},
    {13, {{{63, 61}, {46, 32}}}, gen7_data_types},
};
constexpr CompactField gen8_fields[] = {
    {8, {{{33, 31}, {23, 12}, {10, 9}, {34, 34}, {8, 8}}}, controls},
    {13, {{{63, 61}, {94, 89}, {46, 35}}}, gen8_data_types},
};
constexpr CompactField ternary_fields[] = {
    {0, {{{6, 0}}}},
    {8, {{{34, 32}, {28, 8}}}, ternary_controls},
    {10, {{{114, 107}, {93, 86}, {72, 65}, {55, 37}}}, ternary_sources},
    {12, {{{62, 56}}}},
    {28, {{{64, 64}}}},
    {31, {{{106, 106}, {85, 85}, {31, 31}}}},
    {34, {{{117, 115}, {96, 94}, {75, 73}}}},
    {43, {{{124, 118}, {103, 97}, {82, 76}}}},
};

constexpr uint64_t CmptCtrl = 1 << 29;

/// Moves the fields' bits from `native` to `result`. False if a table lacks their value.
bool move_fields(std::span<const CompactField> fields, Native& native, uint64_t& result) {
  for (const CompactField& field : fields) {
    uint64_t value = 0;
    for (const auto [high, low] : field.ranges) {
      const uint64_t mask = (1ULL << (high + 1 - low)) - 1;
      value = value << (high + 1 - low) | (static_cast<uint64_t>(native >> low) & mask);
      native &= ~(Native{mask} << low);
    }
    if (!field.table.empty()) {
      value = std::ranges::find(field.table, value) - field.table.begin();
      if (value == field.table.size()) return false;
    }
    result |= value << field.position;
  }
  return true;
}

}  // namespace

std::optional<uint64_t> compact(Native native, bool is_ternary, bool has_immediate, Encoding encoding) {
  uint64_t result = CmptCtrl;
  if (has_immediate) {  // Thirteen bits of it, with a sign, take the place of source 1.
    const auto value = static_cast<uint32_t>(native >> 96);
    if (value + 0x1000 >= 0x2000) return {};
    result |= uint64_t{value >> 8 & 31} << 35 | uint64_t{value & 255} << 56;
    native &= (Native{1} << 96) - 1;
  }
  const bool fits = is_ternary
                        ? encoding == Encoding::gen8 && move_fields(ternary_fields, native, result)
                        : move_fields(common_fields, native, result) &&
                              move_fields(encoding == Encoding::gen8 ? gen8_fields : gen7_fields, native, result);
  return fits && native == 0 ? std::optional(result) : std::nullopt;
}

}  // namespace cruller::gen
