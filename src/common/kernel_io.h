// Memory whose layout kernels and the runtime agree on, on every device. It is part of the program binary format.
#pragma once

#include <cstdint>

namespace cruller {

/// A launch's printf buffer:
///
///   buffer   = PrintfHeader record*
///   record   = size:u32 format:u32 argument*      `size` is of the whole record
///   argument = size:u32 byte{size}                padded to a multiple of 4
///
/// `format`, and the argument of %s, are u32 indices into ProgramBinary::printf_strings; the latter may be followed by
/// a u32 offset into that string. A vector is its elements with no padding (three, for a vector of three). An element's
/// width follows from `size`: 1 to 8 bytes for an integer, and 2, 4 or 8 for a floating-point number.
///
/// A call adds its record's size to `used` atomically. If the old value plus the size is within `capacity`, it writes
/// the record that far after the header; otherwise it writes nothing and returns -1. The space starts as zeros.
struct PrintfHeader {
  uint32_t used;
  uint32_t capacity;
};

/// A pipe is this header, and from `pipe_packets_offset` room for `capacity` packets.
struct PipeHeader {
  uint32_t capacity;
  uint32_t packet_size;
  uint32_t state[30];  ///< Zeros at first; the built-in functions' to use.
};
inline constexpr uint32_t pipe_packets_offset = sizeof(PipeHeader);

}  // namespace cruller
