#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace cruller {

using Size3 = std::array<size_t, 3>;

/// Most of a launch's dimensions are one group or less, and need no division.
constexpr size_t divide_up(size_t value, size_t divisor) {
  return value <= divisor ? value != 0 : value / divisor + (value % divisor != 0);
}
constexpr size_t round_up(size_t value, size_t multiple) { return divide_up(value, multiple) * multiple; }

// The host's sizes may be anything. These stick at SIZE_MAX, which then fails the check against any real limit.
constexpr size_t saturating_add(size_t a, size_t b) { return a > SIZE_MAX - b ? SIZE_MAX : a + b; }
inline size_t saturating_multiply(size_t a, size_t b) {
  size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}
inline size_t volume(const Size3& size) { return saturating_multiply(saturating_multiply(size[0], size[1]), size[2]); }

}  // namespace cruller
