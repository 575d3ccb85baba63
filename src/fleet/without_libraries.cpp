// Stands for the files that need libcurl, hiredis and libsodium, in a build without them. Every way to a store starts
// with an address or a key, and neither can be had.
#include "fleet/keys.h"
#include "fleet/redis.h"

namespace cruller::fleet {
namespace {

[[noreturn]] void refuse_fleet() {
  throw Error("this cruller was built without a fleet's stores and keys, which need libcurl, hiredis and libsodium");
}

}  // namespace

Fingerprint fingerprint(std::string_view) { refuse_fleet(); }
SecretKey SecretKey::generate(const std::string&) { refuse_fleet(); }
SecretKey SecretKey::read(const std::string&) { refuse_fleet(); }
Signature SecretKey::sign(std::string_view) const { refuse_fleet(); }
std::vector<PublicKey> read_public_keys(const std::string&) { refuse_fleet(); }
bool is_signed_by(const PublicKey&, const Signature&, std::string_view) { refuse_fleet(); }

// NOLINTNEXTLINE(performance-unnecessary-value-param)
Address::Address(const std::string&, std::string) { refuse_fleet(); }
std::string Address::quote(std::string_view) const { refuse_fleet(); }
std::unique_ptr<Remote> Remote::open(const Address&) { refuse_fleet(); }

Redis::Redis(const Address& address) : address_(address), context_(nullptr, nullptr) { refuse_fleet(); }
Redis::Reply Redis::call(std::initializer_list<std::string_view>, std::string_view) { refuse_fleet(); }
std::optional<std::string> Redis::get(const std::string&) { refuse_fleet(); }
const Redis::Reply& Redis::Reply::operator[](size_t) const { refuse_fleet(); }

}  // namespace cruller::fleet
