// A store that the operator runs. Nothing that comes from it is trusted.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "common/error.h"

namespace cruller::fleet {

/// The store is down, slow or full, or talks rubbish.
struct Fault : Error {
  using Error::Error;
};
/// One object is over the limit. The store itself is sound.
struct TooLarge : Error {
  using Error::Error;
};

struct Address {
  /// Throws Error, which never quotes the URL, if it is of no use or holds a password.
  Address(const std::string& text, std::string its_password);

  bool is_redis() const { return scheme == "redis"; }
  /// A server's own words, made fit for a log.
  std::string quote(std::string_view words) const;

  std::string url;  ///< With no user, and no slash at its end.
  std::string scheme, host, user, password;
  int port = 0;
  std::string database;  ///< Of Redis.
  std::string ca_file;
  std::chrono::milliseconds time_limit{2000};  ///< For one operation, from connecting to its last byte.
};

/// Any thread may call it. Both calls throw Fault.
class Remote {
 public:
  static std::unique_ptr<Remote> open(const Address& address);
  virtual ~Remote() = default;

  /// Throws TooLarge.
  virtual std::optional<std::string> get(const std::string& name) const = 0;
  virtual void put(const std::string& name, std::string_view bytes) const = 0;
};

std::unique_ptr<Remote> open_http(const Address& address);
std::unique_ptr<Remote> open_redis(const Address& address);

}  // namespace cruller::fleet
