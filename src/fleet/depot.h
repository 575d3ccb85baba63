#pragma once

#include <functional>

#include "fleet/backoff.h"
#include "fleet/counts.h"
#include "fleet/remote.h"
#include "fleet/statement.h"

namespace cruller::fleet {

/// A store, and whose word to take for what is in it. Any thread may call it.
class Depot {
 public:
  using Log = std::function<void(const std::string& line)>;

  Depot(Address address, std::vector<PublicKey> trusted, Counts& counts, Log log)
      : address_(std::move(address)),
        remote_(Remote::open(address_)),
        trusted_(std::move(trusted)),
        counts_(counts),
        log_(std::move(log)) {}

  const Address& address() const { return address_; }

  struct Found {
    std::optional<Statement> statement{};
    std::vector<cache::Lookup> lookups{};
    std::string absence{};  ///< Why there is no statement.
    bool is_fault = false;
  };

  /// A build for these headers, by this compiler unless it is empty. Only what `headers` throws is thrown.
  Found find(const wire::Request& request, cache::Headers& headers, std::string_view compiler = {});
  /// Sends the source and the headers that it needs to the builders. The statement may be of a build that failed.
  Found order(wire::Request request, cache::Headers& headers, std::chrono::seconds patience);
  /// Throws Fault.
  void store(const Fingerprint& request, Signed entry) const;

 private:
  /// The first entry of an object that is sound, and that `suits`.
  Found choose(std::string_view object, const Fingerprint& request, cache::Headers& headers,
               const std::function<bool(const Statement&)>& suits, Counts::Clock::time_point start);
  std::string refuse(const Fingerprint& request, std::string_view reason, Counts::Clock::time_point start);
  Found note_fault(Backoff& backoff, const Fault& fault, Counts::Clock::time_point start);

  const Address address_;
  const std::unique_ptr<Remote> remote_;
  const std::vector<PublicKey> trusted_;
  Counts& counts_;
  const Log log_;
  Backoff reading_, ordering_;  ///< A store that is full can still be read.
};

}  // namespace cruller::fleet
