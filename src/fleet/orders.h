// How boxes ask builders for builds, through Redis. TICKET is the fingerprint of an Order.
//
//   cruller:orders            a stream of  "order" version:u32 packed(Order),  which the group "builders" shares out
//   cruller:ordered:TICKET    is set while the order is in the stream, so that it goes in once
//   cruller:answer:TICKET     an object (fleet/statement.h), for a minute
//   cruller:builder           is set while a builder is alive
//
// A box has no compiler to say which headers a build reads. A builder that lacks one answers by asking for it, and the
// box orders again with more files.
#pragma once

#include "cache/headers.h"
#include "fleet/redis.h"

namespace cruller::fleet {

inline constexpr uint32_t order_version = 1;
/// An order goes to another builder when its own has given no sign of life for this long.
inline constexpr std::chrono::milliseconds lease{5000};

struct Order {
  struct File {
    std::string path;
    std::optional<std::string> text;

    void fields(auto& f) { f(path, text); }
  };
  wire::Request request;
  std::vector<File> files;

  void fields(auto& f) { f(request, files); }
};

/// The box's side: places the order unless another box has, and waits for the answer. Throws Fault if no builder is
/// alive, and Error at the deadline.
std::string await_answer(const Address& address, const Order& order, std::chrono::steady_clock::time_point deadline);

bool has_live_builder(const Address& address);

/// A builder's side, for one thread. Every call throws Fault.
class OrderDesk {
 public:
  struct Taken {
    std::string id;
    std::string ticket;
    std::optional<Order> order;  ///< Nothing if it cannot be read.
  };

  explicit OrderDesk(const Address& address);

  /// An order that a dead builder held, or else a new one. It waits for a moment at most.
  std::optional<Taken> take();
  /// To be called well within each `lease`.
  void hold(const Taken& taken);
  /// With no answer, the order is just thrown away.
  void finish(const Taken& taken, std::string_view answer);

 private:
  void show_life();

  Redis redis_;
};

}  // namespace cruller::fleet
