#include "sim/chance.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace cruller::sim {

/// SplitMix64.
uint64_t Chance::next() {
  uint64_t value = state_ += 0x9e3779b97f4a7c15;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

void Chance::fill(std::span<uint8_t> bytes) {
  if (is_orderly_) return void(std::ranges::fill(bytes, 0xcd));
  constexpr size_t most = 64 << 10;
  static const std::vector<uint8_t>& rubbish = *[] {
    auto* pool = new std::vector<uint8_t>(2 * most);
    std::ranges::generate(*pool, [source = Chance(1)]() mutable { return source.next(); });
    return pool;
  }();
  for (size_t done = 0; done < bytes.size(); done += most)
    std::copy_n(&rubbish[below(most)], std::min(most, bytes.size() - done), &bytes[done]);
}

Chance::Order Chance::order_of(uint64_t count) {
  uint64_t step = 1 + below(count);
  while (std::gcd(step, count) != 1) ++step;
  return {count, below(count), step};
}

}  // namespace cruller::sim
