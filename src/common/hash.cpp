#include "common/hash.h"

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/text.h"

namespace cruller {
namespace {

Digest canonical_digest(XXH128_hash_t value) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, value);
  Digest digest;
  std::ranges::copy(canonical.digest, digest.begin());
  return digest;
}

}  // namespace

Digest hash(std::string_view bytes) { return canonical_digest(XXH3_128bits(bytes.data(), bytes.size())); }

Digest hash_fields(std::initializer_list<std::string_view> fields) {
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_128bits_reset(&state);
  for (std::string_view field : fields) {
    const uint64_t size = field.size();
    XXH3_128bits_update(&state, &size, sizeof size);
    XXH3_128bits_update(&state, field.data(), field.size());
  }
  return canonical_digest(XXH3_128bits_digest(&state));
}

std::string to_hex(const Digest& digest) { return to_hex(as_bytes(digest)); }

}  // namespace cruller
