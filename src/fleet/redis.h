#pragma once

#include <vector>

#include "fleet/remote.h"

struct redisContext;

namespace cruller::fleet {

/// One connection to Redis or Valkey, for one thread. Every call throws Fault, and the connection is then of no use.
class Redis {
 public:
  struct Reply {
    bool is_nil = false;
    int64_t number = 0;
    std::string text{};
    std::vector<Reply> items{};

    /// A nil, if there is no such item.
    const Reply& operator[](size_t index) const;
  };

  /// Connecting and the calls that follow share one time limit, until `renew`.
  explicit Redis(const Address& address);
  void renew(std::chrono::milliseconds more = {}) { deadline_ = Clock::now() + address_.time_limit + more; }

  /// An error that starts with `harmless` is a nil.
  Reply call(std::initializer_list<std::string_view> words, std::string_view harmless = {});
  /// Asks for the size first. Throws TooLarge.
  std::optional<std::string> get(const std::string& key);

  static std::string key_of(std::string_view name) { return concat("cruller:", name); }

 private:
  using Clock = std::chrono::steady_clock;
  void await(short event) const;
  [[noreturn]] void give_up(std::string_view cause) const;

  const Address& address_;
  Clock::time_point deadline_;
  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
};

}  // namespace cruller::fleet
