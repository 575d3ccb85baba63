#include "fleet/keys.h"

#include <fcntl.h>
#include <sodium.h>
#include <unistd.h>

#include "common/error.h"
#include "common/files.h"
#include "common/text.h"

namespace cruller::fleet {
namespace {

constexpr std::string_view secret_label = "cruller-secret-key-1", public_label = "cruller-public-key-1";
using KeyBytes = std::array<uint8_t, 32>;

void start_sodium() {
  if (sodium_init() < 0) throw Error("libsodium cannot start");
}

const uint8_t* unsigned_bytes(std::string_view text) { return reinterpret_cast<const uint8_t*>(text.data()); }

std::string key_line(std::string_view label, const KeyBytes& bytes) {
  char text[sodium_base64_ENCODED_LEN(sizeof bytes, sodium_base64_VARIANT_ORIGINAL)];
  return concat(label, " ",
                sodium_bin2base64(text, sizeof text, bytes.data(), bytes.size(), sodium_base64_VARIANT_ORIGINAL), "\n");
}

std::vector<KeyBytes> read_keys(const std::string& path, std::string_view label) {
  start_sodium();
  std::string content = read_whole_file(path, size_t{1} << 20);
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; content.starts_with(mark)) content.erase(0, mark.size());
  std::vector<KeyBytes> keys;
  for (const std::string& whole : split(content, '\n')) {
    std::string_view line = trim(whole);
    if (line.empty() || line.starts_with('#')) continue;
    if (label == public_label && line.starts_with(secret_label))
      throw Error(path, " is a secret key, which must not leave the machines that sign; give ", path, ".pub");
    if (label == secret_label && line.starts_with(public_label))
      throw Error(path, " is a public key, which cannot sign");
    const bool has_label = line.starts_with(label);
    if (has_label) line = trim(line.substr(label.size()));
    size_t size = 0;
    KeyBytes& key = keys.emplace_back();
    if (!has_label ||
        sodium_base642bin(key.data(), key.size(), line.data(), line.size(), nullptr, &size, nullptr,
                          sodium_base64_VARIANT_ORIGINAL) != 0 ||
        size != key.size())
      throw Error(path, " is damaged, or is not a key from `cruller keygen`");
  }
  if (keys.empty()) throw Error(path, " holds no key");
  return keys;
}

void write_new_file(const std::string& path, std::string_view text, mode_t mode) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (file && write_all(file.get(), text) && fsync(file.get()) == 0) return;
  const std::string cause = system_cause();
  if (file) unlink(path.c_str());
  throw Error("cannot write ", path, ": ", cause);
}

}  // namespace

Fingerprint fingerprint(std::string_view bytes) {
  start_sodium();
  Fingerprint result{};
  crypto_generichash(result.data(), result.size(), unsigned_bytes(bytes), bytes.size(), nullptr, 0);
  return result;
}

SecretKey::SecretKey(const KeyBytes& seed) { crypto_sign_seed_keypair(public_.data(), secret_.data(), seed.data()); }

SecretKey SecretKey::generate(const std::string& path) {
  start_sodium();
  KeyBytes seed{};
  randombytes_buf(seed.data(), seed.size());
  const SecretKey key(seed);
  write_new_file(path, key_line(secret_label, seed), 0600);
  try {
    write_new_file(path + ".pub", key_line(public_label, key.public_), 0644);
  } catch (const Error&) {
    unlink(path.c_str());
    throw;
  }
  return key;
}

SecretKey SecretKey::read(const std::string& path) {
  const std::vector<KeyBytes> seeds = read_keys(path, secret_label);
  if (seeds.size() > 1) throw Error(path, " holds several secret keys");
  return SecretKey(seeds[0]);
}

Signature SecretKey::sign(std::string_view message) const {
  Signature signature{};
  crypto_sign_detached(signature.data(), nullptr, unsigned_bytes(message), message.size(), secret_.data());
  return signature;
}

std::vector<PublicKey> read_public_keys(const std::string& path) { return read_keys(path, public_label); }

bool is_signed_by(const PublicKey& key, const Signature& signature, std::string_view message) {
  return crypto_sign_verify_detached(signature.data(), unsigned_bytes(message), message.size(), key.data()) == 0;
}

}  // namespace cruller::fleet
