// What the compiler tells the runtime of an argument, in the bits of KernelArg::type_qualifiers above OpenCL's.
// It is part of the program binary format. In a binary from release 0.1 they are all 0.
#pragma once

#include <array>
#include <cstdint>

namespace cruller {

inline constexpr uint32_t opencl_qualifier_bits = 0xff;
/// On every argument of a kernel that was built with `-cruller-large-buffers`.
inline constexpr uint32_t takes_large_buffers = 1U << 29;

struct ImageFacts {
  bool reads_packed_yuv = false;
  /// Each work-item writes the pixel at its own global id, if that is below the bounds.
  bool is_filled = false;
  /// For x and y: 0 for none, or 1 more than the index of an `int` argument, or of an image whose size is the bound.
  std::array<uint8_t, 2> bounds{};

  static ImageFacts of(uint32_t bits) {
    return {bool(bits >> 31), bool(bits >> 30 & 1), {uint8_t(bits >> 8), uint8_t(bits >> 16)}};
  }
  uint32_t bits() const {
    return uint32_t{reads_packed_yuv} << 31 | is_filled << 30 | bounds[0] << 8 | bounds[1] << 16;
  }
};

}  // namespace cruller
