// What every part of the simulator uses: faults, and bit fields.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>

#include "common/error.h"

namespace cruller::sim {

/// Something that the hardware would not do as its author meant. It stops the batch.
class Fault : public Error {
 public:
  using Error::Error;
};

inline std::string hex(uint64_t value) {
  std::array<char, 16> digits{};
  return "0x" + std::string(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr);
}

constexpr uint64_t low_mask(unsigned count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }
constexpr uint32_t bits(uint64_t value, unsigned high, unsigned low) { return value >> low & low_mask(high - low + 1); }
constexpr int64_t sign_extend(uint64_t value, unsigned count) {
  return static_cast<int64_t>(value << (64 - count)) >> (64 - count);
}
constexpr uint64_t align_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

template <class T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

}  // namespace cruller::sim
