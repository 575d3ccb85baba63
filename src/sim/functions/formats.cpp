#include "sim/functions/formats.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/support.h"

namespace cruller::sim {
namespace {

constexpr Format formats[] = {
    {0x000, Format::real, "RGBA", {32, 32, 32, 32}, 90},
    {0x001, Format::sint, "RGBA", {32, 32, 32, 32}, 90},
    {0x002, Format::uint, "RGBA", {32, 32, 32, 32}, 90},
    {0x080, Format::unorm, "RGBA", {16, 16, 16, 16}},
    {0x081, Format::snorm, "RGBA", {16, 16, 16, 16}},
    {0x082, Format::sint, "RGBA", {16, 16, 16, 16}, 90},
    {0x083, Format::uint, "RGBA", {16, 16, 16, 16}, 75},
    {0x084, Format::real, "RGBA", {16, 16, 16, 16}, 90},
    {0x085, Format::real, "RG", {32, 32}, 90},
    {0x086, Format::sint, "RG", {32, 32}, 90},
    {0x087, Format::uint, "RG", {32, 32}, 90},
    {0x0c0, Format::unorm, "BGRA", {8, 8, 8, 8}},
    {0x0c1, Format::srgb, "BGRA", {8, 8, 8, 8}},
    {0x0c2, Format::unorm, "RGBA", {10, 10, 10, 2}},
    {0x0c7, Format::unorm, "RGBA", {8, 8, 8, 8}},
    {0x0c8, Format::srgb, "RGBA", {8, 8, 8, 8}},
    {0x0c9, Format::snorm, "RGBA", {8, 8, 8, 8}},
    {0x0ca, Format::sint, "RGBA", {8, 8, 8, 8}, 90},
    {0x0cb, Format::uint, "RGBA", {8, 8, 8, 8}, 75},
    {0x0cc, Format::unorm, "RG", {16, 16}},
    {0x0cd, Format::snorm, "RG", {16, 16}},
    {0x0ce, Format::sint, "RG", {16, 16}, 90},
    {0x0cf, Format::uint, "RG", {16, 16}, 75},
    {0x0d0, Format::real, "RG", {16, 16}, 90},
    {0x0d1, Format::unorm, "BGRA", {10, 10, 10, 2}},
    {0x0d6, Format::sint, "R", {32}, 70},
    {0x0d7, Format::uint, "R", {32}, 70},
    {0x0d8, Format::real, "R", {32}, 70},
    {0x0e3, Format::real, "I", {32}},
    {0x0e4, Format::real, "L", {32}},
    {0x0e5, Format::real, "A", {32}},
    {0x0e9, Format::unorm, "BGRX", {8, 8, 8, 8}},
    {0x0ea, Format::srgb, "BGRX", {8, 8, 8, 8}},
    {0x0ee, Format::unorm, "BGRX", {10, 10, 10, 2}},
    {0x100, Format::unorm, "BGR", {5, 6, 5}},
    {0x102, Format::unorm, "BGRA", {5, 5, 5, 1}},
    {0x106, Format::unorm, "RG", {8, 8}},
    {0x107, Format::snorm, "RG", {8, 8}},
    {0x108, Format::sint, "RG", {8, 8}, 90},
    {0x109, Format::uint, "RG", {8, 8}, 75},
    {0x10a, Format::unorm, "R", {16}},
    {0x10b, Format::snorm, "R", {16}},
    {0x10c, Format::sint, "R", {16}, 90},
    {0x10d, Format::uint, "R", {16}, 75},
    {0x10e, Format::real, "R", {16}, 90},
    {0x111, Format::unorm, "I", {16}},
    {0x112, Format::unorm, "L", {16}},
    {0x113, Format::unorm, "A", {16}},
    {0x115, Format::real, "I", {16}},
    {0x116, Format::real, "L", {16}},
    {0x117, Format::real, "A", {16}},
    {0x11a, Format::unorm, "BGRX", {5, 5, 5, 1}},
    {0x140, Format::unorm, "R", {8}},
    {0x141, Format::snorm, "R", {8}},
    {0x142, Format::sint, "R", {8}, 90},
    {0x143, Format::uint, "R", {8}, 75},
    {0x144, Format::unorm, "A", {8}},
    {0x145, Format::unorm, "I", {8}},
    {0x146, Format::unorm, "L", {8}},
    // YCRCB_NORMAL, _SWAPUVY, _SWAPUV and _SWAPY. The sampler gives Cr, Y and Cb as red, green and blue.
    {0x182, Format::unorm, "GBGR", {8, 8, 8, 8}, 0xff, true},
    {0x183, Format::unorm, "RGBG", {8, 8, 8, 8}, 0xff, true},
    {0x18f, Format::unorm, "GRGB", {8, 8, 8, 8}, 0xff, true},
    {0x190, Format::unorm, "BGRG", {8, 8, 8, 8}, 0xff, true},
};

/// The channels of a texel that a letter of Format::order fills.
unsigned channels_of(char letter) {
  switch (letter) {
    case 'R': return 1;
    case 'G': return 2;
    case 'B': return 4;
    case 'A': return 8;
    case 'L': return 7;
    case 'I': return 15;
    default: return 0;
  }
}

uint32_t unpack_channel(Format::Kind kind, uint32_t field, unsigned width) {
  const auto top = static_cast<float>(low_mask(width));
  float value = 0;
  switch (kind) {
    case Format::uint: return field;
    case Format::sint: return sign_extend(field, width);
    case Format::unorm: value = field / top; break;
    case Format::snorm: value = std::max(sign_extend(field, width) / std::floor(top / 2), -1.0F); break;
    case Format::real:
      if (width == 32) return field;
      value = static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(field)));
      break;
    case Format::srgb:
      value = field / top;
      value = value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
  }
  return std::bit_cast<uint32_t>(value);
}

uint32_t pack_channel(Format::Kind kind, uint32_t channel, unsigned width) {
  const auto top = static_cast<int64_t>(low_mask(width));
  const auto value = std::bit_cast<float>(channel);
  const auto scaled = [&](float low, int64_t scale) {
    return std::isnan(value) ? 0 : static_cast<int32_t>(::roundeven(double{std::clamp(value, low, 1.0F)} * scale));
  };
  switch (kind) {
    case Format::uint: return std::min<int64_t>(channel, top);
    case Format::sint: return std::clamp<int64_t>(static_cast<int32_t>(channel), -(top / 2) - 1, top / 2);
    case Format::unorm: return scaled(0, top);
    case Format::snorm: return scaled(-1, top / 2);
    case Format::real: return width == 32 ? channel : std::bit_cast<uint16_t>(static_cast<_Float16>(value));
    case Format::srgb: break;
  }
  throw Fault("an sRGB surface takes no typed writes");
}

}  // namespace

Texel Format::unpack(const uint8_t* bytes) const {
  unsigned __int128 whole = 0;
  std::memcpy(&whole, bytes, size());
  Texel texel = {0, 0, 0, one()};
  for (unsigned i = 0; order[i]; whole >>= widths[i++]) {
    const Kind own = kind == srgb && order[i] == 'A' ? unorm : kind;
    const uint32_t value = unpack_channel(own, whole & low_mask(widths[i]), widths[i]);
    for (unsigned rest = channels_of(order[i]); rest; rest &= rest - 1) texel[std::countr_zero(rest)] = value;
  }
  return texel;
}

Texel Format::unpack_pair(const uint8_t* bytes, bool second) const {
  Texel texel = {0, 0, 0, one()};
  for (unsigned i = 0; i < 4; ++i) {
    if (order[i] != 'G' || (i >= 2) == second)
      texel[std::countr_zero(channels_of(order[i]))] = unpack_channel(kind, bytes[i], widths[i]);
  }
  return texel;
}

void Format::pack(const Texel& texel, uint8_t* bytes) const {
  if (is_pair) throw Fault("a YCrCb surface takes no typed writes");
  unsigned __int128 whole = 0;
  for (unsigned i = 0, shift = 0; order[i]; shift += widths[i++]) {
    if (order[i] == 'X') throw Fault("a surface with unused bits takes no typed writes");
    if (order[i] == 'L' || order[i] == 'I') throw Fault("a luminance or intensity surface takes no typed writes");
    const uint32_t field = pack_channel(kind, texel[std::countr_zero(channels_of(order[i]))], widths[i]);
    whole |= static_cast<unsigned __int128>(field & low_mask(widths[i])) << shift;
  }
  std::memcpy(bytes, &whole, size());
}

Texel Format::border(const Texel& colour) const {
  Texel texel = {0, 0, 0, one()};
  for (unsigned i = 0; order[i]; ++i) {
    const unsigned channels = channels_of(order[i]);
    for (unsigned rest = channels; rest; rest &= rest - 1)
      texel[std::countr_zero(rest)] = colour[std::countr_zero(channels)];
  }
  return texel;
}

const Format& find_format(unsigned code) {
  const Format* format = std::ranges::find(formats, code, &Format::code);
  if (format == std::end(formats)) throw Fault("the simulator has no surface format ", hex(code));
  return *format;
}

}  // namespace cruller::sim
