#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace cruller::drm {

/// Hands out ranges of the GPU's addresses, lowest first.
class AddressSpace {
 public:
  AddressSpace(uint64_t begin, uint64_t end) : free_{{begin, end}} {}

  std::optional<uint64_t> allocate(uint64_t size) {
    for (const auto& [begin, end] : free_) {
      if (end - begin >= size) return reserve(begin, size);
    }
    return std::nullopt;
  }

  std::optional<uint64_t> reserve(uint64_t address, uint64_t size) {
    auto range = free_.upper_bound(address);
    if (range == free_.begin()) return std::nullopt;
    --range;
    if (range->second < address + size) return std::nullopt;
    if (address + size < range->second) free_.emplace(address + size, range->second);
    range->second = address;
    if (range->first == address) free_.erase(range);
    return address;
  }

  void release(uint64_t address, uint64_t size) {
    uint64_t end = address + size;
    if (const auto next = free_.extract(end)) end = next.mapped();
    const auto after = free_.lower_bound(address);
    if (after != free_.begin() && std::prev(after)->second == address) {
      std::prev(after)->second = end;
    } else {
      free_.emplace(address, end);
    }
  }

 private:
  std::map<uint64_t, uint64_t> free_;  ///< From each free range's start to its end.
};

}  // namespace cruller::drm
