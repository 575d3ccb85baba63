#include "runtime/image_format.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>
#include <vector>

namespace cruller {
namespace {

enum class Encoding { unorm, snorm, signed_integer, unsigned_integer, half, single, packed };

struct ChannelType {
  cl_channel_type name;
  uint8_t size;  ///< Of a channel, or of the pixel if it is packed.
  Encoding encoding;
};

constexpr ChannelType channel_types[] = {
    {CL_UNORM_INT8, 1, Encoding::unorm},
    {CL_UNORM_INT16, 2, Encoding::unorm},
    {CL_SNORM_INT8, 1, Encoding::snorm},
    {CL_SNORM_INT16, 2, Encoding::snorm},
    {CL_SIGNED_INT8, 1, Encoding::signed_integer},
    {CL_SIGNED_INT16, 2, Encoding::signed_integer},
    {CL_SIGNED_INT32, 4, Encoding::signed_integer},
    {CL_UNSIGNED_INT8, 1, Encoding::unsigned_integer},
    {CL_UNSIGNED_INT16, 2, Encoding::unsigned_integer},
    {CL_UNSIGNED_INT32, 4, Encoding::unsigned_integer},
    {CL_HALF_FLOAT, 2, Encoding::half},
    {CL_FLOAT, 4, Encoding::single},
    {CL_UNORM_SHORT_565, 2, Encoding::packed},
    {CL_UNORM_SHORT_555, 2, Encoding::packed},
    {CL_UNORM_INT_101010, 4, Encoding::packed},
    {CL_UNORM_INT_101010_2, 4, Encoding::packed},
};

/// The channel types that the specification allows with an order.
enum class Pairing { any, bytes, fractional, packed, depth, unorm8 };

struct ChannelOrder {
  cl_channel_order name;
  std::string_view components;  ///< Of a colour, as they lie in memory.
  Pairing pairing;
  bool in_library;
};

constexpr ChannelOrder channel_orders[] = {
    {CL_RGBA, "rgba", Pairing::any, true},
    {CL_BGRA, "bgra", Pairing::bytes, true},
    {CL_ARGB, "argb", Pairing::bytes, true},
    {CL_R, "r", Pairing::any, true},
    {CL_RG, "rg", Pairing::any, true},
    {CL_A, "a", Pairing::any, true},
    {CL_INTENSITY, "r", Pairing::fractional, true},
    {CL_LUMINANCE, "r", Pairing::fractional, true},
    {CL_RA, "ra", Pairing::any, false},
    {CL_ABGR, "abgr", Pairing::bytes, false},
    {CL_Rx, "r", Pairing::any, false},
    {CL_RGx, "rg", Pairing::any, false},
    {CL_RGB, "rgb", Pairing::packed, true},
    {CL_RGBx, "rgb", Pairing::packed, false},
    {CL_DEPTH, "r", Pairing::depth, true},
    {CL_sRGB, "rgb", Pairing::unorm8, false},
    {CL_sRGBx, "rgba", Pairing::unorm8, false},
    {CL_sRGBA, "rgba", Pairing::unorm8, true},
    {CL_sBGRA, "bgra", Pairing::unorm8, false},
    {CL_NV12_INTEL, "r", Pairing::unorm8, false},
    // Of two pixels. Red, green and blue are V, Y and U.
    {CL_YUYV_INTEL, "gbgr", Pairing::unorm8, true},
    {CL_UYVY_INTEL, "bgrg", Pairing::unorm8, true},
    {CL_YVYU_INTEL, "grgb", Pairing::unorm8, true},
    {CL_VYUY_INTEL, "rgbg", Pairing::unorm8, true},
};

template <class Row, size_t N>
const Row* find_named(const Row (&table)[N], cl_uint name) {
  const Row* row = std::ranges::find(table, name, &Row::name);
  return row == std::end(table) ? nullptr : row;
}

bool pairs(const ChannelOrder& order, const ChannelType& type) {
  if (type.name == CL_UNORM_INT_101010_2) return order.name == CL_RGBA;
  if (type.encoding == Encoding::packed) return order.pairing == Pairing::packed;
  const bool integer = type.encoding == Encoding::signed_integer || type.encoding == Encoding::unsigned_integer;
  switch (order.pairing) {
    case Pairing::any: return true;
    case Pairing::bytes: return type.size == 1;
    case Pairing::fractional: return !integer;
    case Pairing::packed: return false;
    case Pairing::depth: return type.name == CL_UNORM_INT16 || type.name == CL_FLOAT;
    case Pairing::unorm8: return type.name == CL_UNORM_INT8;
  }
  return false;
}

/// Rounds to the nearest even whatever mode the host has set.
int64_t scale_to_integer(float value, float lowest, int64_t scale) {
  if (std::isnan(value)) return 0;
  const double scaled = std::clamp(value, lowest, 1.0f) * static_cast<float>(scale);
  return static_cast<int64_t>(scaled - std::remainder(scaled, 1.0));
}

int64_t encode_channel(const ChannelType& type, uint32_t bits) {
  const int64_t unsigned_max = (int64_t{1} << 8 * type.size) - 1;
  const int64_t signed_max = unsigned_max / 2;
  const auto value = std::bit_cast<float>(bits);
  switch (type.encoding) {
    case Encoding::unorm: return scale_to_integer(value, 0, unsigned_max);
    case Encoding::snorm: return scale_to_integer(value, -1, signed_max);
    case Encoding::signed_integer: return std::clamp<int64_t>(static_cast<int32_t>(bits), -signed_max - 1, signed_max);
    case Encoding::unsigned_integer: return std::min<int64_t>(bits, unsigned_max);
    case Encoding::half: return cl_half_from_float(value, CL_HALF_RTE);
    default: return bits;
  }
}

uint32_t to_srgb(uint32_t bits) {
  const auto linear = std::bit_cast<float>(bits);
  return std::bit_cast<uint32_t>(linear < 0.0031308F ? 12.92F * linear : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F);
}

/// Red is in the highest bits.
std::string pack_fields(const ChannelType& type, const void* color) {
  float values[3];
  std::memcpy(values, color, sizeof values);
  uint32_t word = 0;
  for (int i = 0; i < 3; ++i) {
    const int width = type.size == 4 ? 10 : type.name == CL_UNORM_SHORT_565 && i == 1 ? 6 : 5;
    word = word << width | scale_to_integer(values[i], 0, (1 << width) - 1);
  }
  return {reinterpret_cast<const char*>(&word), type.size};
}

}  // namespace

size_t pixel_size(const cl_image_format& format) {
  const ChannelOrder* order = find_named(channel_orders, format.image_channel_order);
  const ChannelType* type = find_named(channel_types, format.image_channel_data_type);
  if (!order || !type || !pairs(*order, *type)) return 0;
  if (is_packed_yuv(format)) return 2;
  return type->encoding == Encoding::packed ? type->size : type->size * order->components.size();
}

std::span<const cl_image_format> library_image_formats() {
  static const auto& formats = *[] {
    auto* list = new std::vector<cl_image_format>;
    for (const ChannelOrder& order : channel_orders) {
      for (const ChannelType& type : channel_types) {
        if (order.in_library && type.name != CL_UNORM_INT_101010_2 && pairs(order, type))
          list->push_back({order.name, type.name});
      }
    }
    return list;
  }();
  return formats;
}

std::string pack_pixel(const cl_image_format& format, const void* color) {
  const ChannelType& type = *find_named(channel_types, format.image_channel_data_type);
  if (type.encoding == Encoding::packed) return pack_fields(type, color);
  std::string pixel;
  for (char component : find_named(channel_orders, format.image_channel_order)->components) {
    uint32_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(color) + sizeof bits * std::string_view("rgba").find(component),
                sizeof bits);
    if (format.image_channel_order == CL_sRGBA && component != 'a') bits = to_srgb(bits);
    const int64_t channel = encode_channel(type, bits);
    pixel.append(reinterpret_cast<const char*>(&channel), type.size);
  }
  return pixel;
}

}  // namespace cruller
