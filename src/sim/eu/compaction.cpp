// "EU Compact Instructions": each index of the 64-bit form stands for several fields of the 128-bit form.
#include <initializer_list>
#include <utility>

#include "sim/eu/instruction.h"
#include "sim/support.h"

namespace cruller::sim {
namespace {

using IndexTable = std::array<uint32_t, 32>;

constexpr IndexTable control_table = {0x2,    0x4000, 0x4001,  0x4002,  0x4003,  0x4004,  0x4005,  0x4007,
                                      0x4008, 0x4009, 0x400d,  0x6000,  0x6001,  0x6002,  0x6003,  0x6004,
                                      0x6005, 0x6007, 0x6009,  0x600d,  0x6010,  0x6100,  0x8000,  0x8002,
                                      0x8004, 0x8100, 0x16000, 0x16010, 0x18000, 0x18100, 0x28000, 0x28100};
constexpr IndexTable gen7_type_table = {0x8001, 0x8020, 0x8021, 0x8061, 0x80bd, 0x82fd, 0x83a1, 0x83a5,
                                        0x83bd, 0x8421, 0x8c20, 0x8c21, 0x94a5, 0x9ca4, 0x9ca5, 0xf3bd,
                                        0xf79d, 0xf7bc, 0xf7bd, 0xffbc, 0x20c,  0x803d, 0x80a5, 0x8420,
                                        0x94a4, 0x9c84, 0xa509, 0xdfbd, 0xffbd, 0xbdac, 0xa528, 0xad28};
constexpr IndexTable gen8_type_table = {0x40001, 0x40040, 0x40041, 0x400c1, 0x4015d, 0x405dd, 0x40741, 0x40745,
                                        0x4075d, 0x41041, 0x43040, 0x43041, 0x45145, 0x47144, 0x47145, 0x5c75d,
                                        0x5d71d, 0x5d75c, 0x5d75d, 0x5f75c, 0x40c,   0x4005d, 0x40145, 0x41040,
                                        0x45144, 0x47104, 0x49209, 0x5775d, 0x5f75d, 0x4f34c, 0x49248, 0x4b248};
constexpr IndexTable subregister_table = {0x0,    0x1,    0x8,    0xf,    0x10,   0x80,   0x100,  0x180,
                                          0x200,  0x210,  0x280,  0x1000, 0x1001, 0x1081, 0x1082, 0x1083,
                                          0x1084, 0x1087, 0x1088, 0x108e, 0x108f, 0x1180, 0x11e8, 0x2000,
                                          0x2180, 0x3000, 0x3c87, 0x4000, 0x5000, 0x6000, 0x7000, 0x701c};
constexpr IndexTable source_table = {0x0,   0x2,   0x10,  0x12,  0x18,  0x20,  0x28,  0x48,  0x50,  0x70,  0x78,
                                     0x300, 0x302, 0x308, 0x310, 0x312, 0x320, 0x328, 0x338, 0x340, 0x342, 0x348,
                                     0x350, 0x360, 0x368, 0x370, 0x371, 0x378, 0x468, 0x469, 0x46a, 0x588};
constexpr std::array<uint32_t, 4> ternary_control_table = {0x806001, 0x6001, 0x8001, 0x8021};
constexpr std::array<uint64_t, 4> ternary_source_table = {0x7272720f000, 0x7272720f002, 0x7272720f008, 0x7272720f020};

/// Deals the bits of `value`, lowest first, to the ranges {high, low}.
NativeBits spread(uint64_t value, std::initializer_list<std::pair<unsigned, unsigned>> ranges) {
  NativeBits native = 0;
  for (const auto& [high, low] : ranges) {
    native |= NativeBits{value & low_mask(high - low + 1)} << low;
    value >>= high - low + 1;
  }
  return native;
}

NativeBits expand_ternary(uint64_t compact) {
  return bits(compact, 6, 0) | spread(ternary_control_table[bits(compact, 9, 8)], {{28, 8}, {34, 32}}) |
         spread(ternary_source_table[bits(compact, 11, 10)], {{55, 37}, {72, 65}, {93, 86}, {114, 107}}) |
         spread(bits(compact, 18, 12), {{62, 56}}) | spread(bits(compact, 28, 28), {{64, 64}}) |
         spread(compact >> 31,
                {{31, 31}, {85, 85}, {106, 106}, {75, 73}, {96, 94}, {117, 115}, {82, 76}, {103, 97}, {124, 118}});
}

}  // namespace

NativeBits expand(uint64_t compact, const Chip& chip) {
  const bool gen8 = chip.version >= 80;
  const auto opcode = static_cast<Opcode>(bits(compact, 6, 0));
  if (opcode == Opcode::mad || opcode == Opcode::lrp || opcode == Opcode::csel || opcode == Opcode::bfe ||
      opcode == Opcode::bfi2) {
    if (!gen8) throw Fault("Gen7 has no compact form of three-source instructions");
    return expand_ternary(compact);
  }
  const uint32_t control = control_table[bits(compact, 12, 8)];
  const uint32_t type_index = bits(compact, 17, 13);
  const uint32_t subregisters = subregister_table[bits(compact, 22, 18)];
  NativeBits native =
      bits(compact, 6, 0) | spread(compact >> 23, {{28, 28}, {27, 24}}) | spread(subregisters, {{52, 48}, {68, 64}}) |
      spread(source_table[bits(compact, 34, 30)], {{88, 77}}) | spread(compact >> 40, {{60, 53}, {76, 69}});
  native |=
      gen8 ? spread(control, {{8, 8}, {34, 34}, {10, 9}, {23, 12}, {33, 31}}) |
                 spread(gen8_type_table[type_index], {{46, 35}, {94, 89}, {63, 61}})
           : spread(control, {{23, 8}, {31, 31}, {90, 89}}) | spread(gen7_type_table[type_index], {{46, 32}, {63, 61}});
  const auto is_immediate = [&](unsigned low) { return (native >> low & 3) == 3; };
  if (is_immediate(gen8 ? 41 : 37) || is_immediate(gen8 ? 89 : 42)) {
    return native | spread(sign_extend(bits(compact, 39, 35) << 8 | bits(compact, 63, 56), 13), {{127, 96}});
  }
  return native | spread(subregisters >> 10, {{100, 96}}) | spread(compact >> 56, {{108, 101}}) |
         spread(source_table[bits(compact, 39, 35)], {{120, 109}});
}

}  // namespace cruller::sim
