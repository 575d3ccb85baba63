// Expressions of OpenCL C that carry their own values, which the host works out as the expression is written.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace cruller::test {

struct Integer {
  int bits = 32;
  bool is_signed = true;

  std::string name() const;
  /// The low bits of `number`, extended as this type extends.
  uint64_t wrap(uint64_t number) const;
};
inline constexpr Integer uchar_type{8, false}, ushort_type{16, false}, int_type{32, true}, uint_type{32, false},
    long_type{64, true}, ulong_type{64, false};

struct Value {
  std::string text;
  Integer type;
  std::vector<uint64_t> at;  ///< For each time that it is evaluated.

  Value as(Integer other) const;
};

/// `operation` is an operator, `min` or `max`, and `b` is first converted to the type of `a`, which has 32 or 64 bits.
/// Signed arithmetic is written plainly if it never overflows, and else as unsigned. No divisor may be 0.
Value apply(const Value& a, const std::string& operation, const Value& b);

/// `condition ? a : b`, of which all three are evaluated everywhere.
Value choose(const Value& condition, const Value& a, const Value& b);

}  // namespace cruller::test
