// Ed25519 keys, each a line of text:
//
//   secret = "cruller-secret-key-1 " base64(seed)
//   public = "cruller-public-key-1 " base64(key)      a file may hold several
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/text.h"

namespace cruller::fleet {

using PublicKey = std::array<uint8_t, 32>;
using Signature = std::array<uint8_t, 64>;
/// A BLAKE2b hash. The cache's own can be made to collide.
using Fingerprint = std::array<uint8_t, 32>;

Fingerprint fingerprint(std::string_view bytes);
inline std::string hex_of(const std::array<uint8_t, 32>& bytes) {
  return to_hex(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

class SecretKey {
 public:
  /// Writes `path` and `path.pub`. Throws Error, and writes neither, if one is there already.
  static SecretKey generate(const std::string& path);
  /// Throws Error, which never quotes the file.
  static SecretKey read(const std::string& path);

  const PublicKey& public_key() const { return public_; }
  Signature sign(std::string_view message) const;

 private:
  explicit SecretKey(const std::array<uint8_t, 32>& seed);

  PublicKey public_{};
  std::array<uint8_t, 64> secret_{};
};

/// Throws Error unless the file holds public keys and nothing else.
std::vector<PublicKey> read_public_keys(const std::string& path);
bool is_signed_by(const PublicKey& key, const Signature& signature, std::string_view message);

}  // namespace cruller::fleet
