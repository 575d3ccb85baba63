// Moves an operand's lanes between the registers and arrays of int64_t, float or double.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "sim/eu/thread.h"

namespace cruller::sim {

template <class T>
using Lanes = std::array<T, 32>;

/// Calls `visit` with a value of the C++ type that holds `type`.
template <class Visit>
[[gnu::always_inline]] inline void with_type(Type type, const Visit& visit) {
  switch (type) {
    case Type::ud: return visit(uint32_t{});
    case Type::d: return visit(int32_t{});
    case Type::uw: return visit(uint16_t{});
    case Type::w: return visit(int16_t{});
    case Type::ub: return visit(uint8_t{});
    case Type::b: return visit(int8_t{});
    case Type::uq: return visit(uint64_t{});
    case Type::q: return visit(int64_t{});
    case Type::f: return visit(float{});
    case Type::df: return visit(double{});
    case Type::hf: return visit(_Float16{});
  }
}

[[gnu::noinline]] inline uint8_t* indirect_lane(Thread& thread, const Operand& operand, unsigned lane) {
  const unsigned index = operand.address_register + (operand.address_per_row ? lane / operand.width : 0);
  const auto base = load<uint16_t>(thread.at(place::address + 2 * (index % 16)));
  const uint16_t place = base + operand.origin + operand.offsets[lane];
  if (place + size_of(operand.type) > place::general_end) throw Fault("an indirect operand lies beyond r127");
  return thread.at(place);
}

// NOLINTBEGIN(bugprone-signed-char-misuse): the type `b` is a signed byte.
template <class T>
[[gnu::always_inline]] inline void read_lanes(Thread& thread, const Operand& from, unsigned count, uint32_t enabled,
                                              Lanes<T>& lanes) {
  with_type(from.type, [&]<class Stored>(Stored) __attribute__((always_inline)) {
    const uint8_t* origin =
        from.file == File::immediate ? from.immediate.data() : thread.at(from.indirect ? 0 : from.origin);
    if (from.indirect) [[unlikely]] {
      for (unsigned i = 0; i < count; ++i) {
        lanes[i] = enabled >> i & 1 ? static_cast<T>(load<Stored>(indirect_lane(thread, from, i))) : 0;
      }
    } else if (from.scalar) {
      std::fill_n(lanes.begin(), count, static_cast<T>(load<Stored>(origin)));
    } else if (from.packed) {
      for (unsigned i = 0; i < count; ++i) lanes[i] = static_cast<T>(load<Stored>(origin + i * sizeof(Stored)));
    } else {
      for (unsigned i = 0; i < count; ++i) lanes[i] = static_cast<T>(load<Stored>(origin + from.offsets[i]));
    }
  });
}

// NOLINTEND(bugprone-signed-char-misuse)

/// Floats become integers by truncation, and saturate whether asked to or not.
template <class To, class From>
To convert(From value, bool saturate) {
  if constexpr (!std::is_integral_v<To>) {
    return static_cast<To>(!saturate ? value : value > 0 ? std::min<From>(value, 1) : 0);
  } else {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::is_integral_v<From>) {
      if (saturate && sizeof(To) < 8) return std::clamp<int64_t>(value, Limits::min(), Limits::max());
      return static_cast<To>(value);
    } else {
      if (std::isnan(value)) return 0;
      if (value <= static_cast<From>(Limits::min())) return Limits::min();
      return value >= static_cast<From>(Limits::max()) ? Limits::max() : static_cast<To>(value);
    }
  }
}

template <class T>
void write_lanes(Thread& thread, const Operand& to, unsigned count, uint32_t enabled, bool saturate,
                 const Lanes<T>& lanes) {
  if (to.file == File::null) return;
  with_type(to.type, [&]<class Stored>(Stored) __attribute__((always_inline)) {
    if (to.packed && !to.indirect && !saturate && enabled == low_mask(count)) {
      uint8_t* origin = thread.at(to.origin);
      for (unsigned i = 0; i < count; ++i) store(origin + i * sizeof(Stored), convert<Stored>(lanes[i], false));
      return;
    }
    for (; enabled; enabled &= enabled - 1) {
      const unsigned i = std::countr_zero(enabled);
      store(to.indirect ? indirect_lane(thread, to, i) : thread.at(to.origin + to.offsets[i]),
            convert<Stored>(lanes[i], saturate));
    }
  });
}

}  // namespace cruller::sim
