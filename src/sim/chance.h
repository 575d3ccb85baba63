#pragma once

#include <cstdint>
#include <span>
#include <utility>

namespace cruller::sim {

/// Makes the choices that the hardware is free to make. With seed 0 it makes the plainest each time.
class Chance {
 public:
  explicit Chance(uint64_t seed) : state_(seed), is_orderly_(seed == 0) {}

  bool is_orderly() const { return is_orderly_; }
  uint64_t below(uint64_t limit) { return is_orderly_ ? 0 : next() % limit; }
  /// What nobody has written.
  void fill(std::span<uint8_t> bytes);

  /// Visits each number below a count once, by steps that share no factor with it.
  struct Order {
    uint64_t count;
    uint64_t at;
    uint64_t step;

    uint64_t next() { return std::exchange(at, (at + step) % count); }
  };
  Order order_of(uint64_t count);

 private:
  uint64_t next();

  uint64_t state_;
  bool is_orderly_;
};

}  // namespace cruller::sim
