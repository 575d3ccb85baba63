#include "fleet/orders.h"

#include <thread>

#include "common/packing.h"
#include "fleet/backoff.h"
#include "fleet/statement.h"

namespace cruller::fleet {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::string_view stream_key = "cruller:orders", life_key = "cruller:builder", group_name = "builders";
/// Builders are told apart by nothing but the age of what they hold, so they leave no names behind.
constexpr std::string_view consumer_name = "builder";

/// In one step, so that a thousand boxes place one order. The mark comes last: a full store must not keep it alone.
constexpr std::string_view placing_script = R"(
if redis.call('EXISTS', KEYS[2], KEYS[3]) > 0 then return 0 end
redis.call('XADD', KEYS[1], 'MAXLEN', '~', 10000, '*', 'order', ARGV[1])
redis.call('SET', KEYS[2], 1, 'EX', 600)
return 1)";

std::string write_order(const Order& order) { return encode(order_version) + pack(encode(order)); }
std::string ticket_of(std::string_view written) { return hex_of(fingerprint(written)); }
std::string mark_key(std::string_view ticket) { return concat("cruller:ordered:", ticket); }
std::string answer_key(std::string_view ticket) { return concat("cruller:answer:", ticket); }

std::optional<Order> read_order(std::string_view written) {
  try {
    if (!written.starts_with(encode(order_version))) return std::nullopt;
    return decode<Order>(unpack(written.substr(sizeof order_version), "an order"), "an order");
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::string await_answer(const Address& address, const Order& order, Clock::time_point deadline) {
  const std::string written = write_order(order);
  if (written.size() > largest_object)
    throw Error("the build is larger than a store's limit of ", largest_object >> 20, " MiB");
  const std::string ticket = ticket_of(written), mark = mark_key(ticket), answer = answer_key(ticket);
  std::optional<Redis> redis;
  std::optional<Clock::time_point> last_contact;
  Clock::time_point last_life = Clock::now();
  for (auto pause = 4ms; Clock::now() < deadline; pause = std::min(pause * 3 / 2, 250ms)) {
    try {
      redis ? redis->renew() : void(redis.emplace(address));
      if (std::optional<std::string> object = redis->get(answer)) return std::move(*object);
      const Redis::Reply state = redis->call({"MGET", mark, life_key});
      // A store that has restarted empty gets the order again.
      if (state[0].is_nil) redis->call({"EVAL", placing_script, "3", stream_key, mark, answer, written});
      last_contact = Clock::now();
      if (!state[1].is_nil) last_life = Clock::now();
    } catch (const Fault&) {
      redis.reset();
      if (!last_contact || Clock::now() - *last_contact >= address.time_limit) throw;
    }
    if (Clock::now() - last_life > lease) throw Fault("no builder is running for ", address.url);
    std::this_thread::sleep_for(with_jitter(pause));
  }
  throw Error("no builder has answered in time");
}

bool has_live_builder(const Address& address) { return Redis(address).call({"EXISTS", life_key}).number > 0; }

OrderDesk::OrderDesk(const Address& address) : redis_(address) {
  redis_.call({"XGROUP", "CREATE", stream_key, group_name, "0", "MKSTREAM"}, "BUSYGROUP");
}

void OrderDesk::show_life() {
  redis_.renew();
  redis_.call({"SET", life_key, "1", "PX", concat(lease.count())});
}

std::optional<OrderDesk::Taken> OrderDesk::take() {
  constexpr auto patience = 500ms;
  show_life();
  Redis::Reply entry = redis_.call(
      {"XAUTOCLAIM", stream_key, group_name, consumer_name, concat(lease.count()), "0", "COUNT", "1"})[1][0];
  if (entry.is_nil) {
    redis_.renew(patience);
    entry = redis_.call({"XREADGROUP", "GROUP", group_name, consumer_name, "COUNT", "1", "BLOCK",
                         concat(patience.count()), "STREAMS", stream_key, ">"})[0][1][0];
  }
  if (entry.is_nil) return std::nullopt;
  const std::string& written = entry[1][1].text;
  return Taken{entry[0].text, ticket_of(written), read_order(written)};
}

void OrderDesk::hold(const Taken& taken) {
  show_life();
  redis_.call({"XCLAIM", stream_key, group_name, consumer_name, "0", taken.id, "JUSTID"}, "NOGROUP");
}

void OrderDesk::finish(const Taken& taken, std::string_view answer) {
  redis_.renew();
  if (!answer.empty()) redis_.call({"SET", answer_key(taken.ticket), answer, "EX", "60"});
  redis_.call({"DEL", mark_key(taken.ticket)});
  redis_.call({"XDEL", stream_key, taken.id});
  redis_.call({"XACK", stream_key, group_name, taken.id});
}

}  // namespace cruller::fleet
