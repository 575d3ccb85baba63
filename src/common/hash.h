#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace cruller {

/// An XXH3-128 hash in its canonical (big-endian) form.
using Digest = std::array<uint8_t, 16>;

Digest hash(std::string_view bytes);
/// Hashes each field with its length, so that no two lists of fields give the same input.
Digest hash_fields(std::initializer_list<std::string_view> fields);

std::string to_hex(const Digest& digest);
inline std::string_view as_bytes(const Digest& digest) {
  return {reinterpret_cast<const char*>(digest.data()), digest.size()};
}

}  // namespace cruller
