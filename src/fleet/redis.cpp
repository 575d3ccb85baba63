#include "fleet/redis.h"

#include <hiredis/hiredis.h>
#include <poll.h>

#include "fleet/statement.h"

namespace cruller::fleet {
namespace {

using std::chrono::milliseconds;

constexpr size_t largest_reply = largest_object + 4096;

timeval as_timeval(milliseconds time) { return {time.count() / 1000, time.count() % 1000 * 1000}; }

/// hiredis makes room for as many items as an array claims. No answer here has more than a few.
void refuse_long_arrays(redisReader& reader) {
  static const redisReplyObjectFunctions& usual = *reader.fn;
  static redisReplyObjectFunctions guarded = [] {
    redisReplyObjectFunctions functions = usual;
    functions.createArray = [](const redisReadTask* task, auto count) -> void* {
      return count > 16 ? nullptr : usual.createArray(task, count);
    };
    return functions;
  }();
  reader.fn = &guarded;
}

Redis::Reply copy_of(const redisReply& reply) {
  Redis::Reply copy{reply.type == REDIS_REPLY_NIL, reply.integer};
  if (reply.str) copy.text.assign(reply.str, reply.len);
  for (size_t i = 0; i < reply.elements; ++i) copy.items.push_back(copy_of(*reply.element[i]));
  return copy;
}

class RedisRemote : public Remote {
 public:
  explicit RedisRemote(Address address) : address_(std::move(address)) {}

  std::optional<std::string> get(const std::string& name) const override {
    return Redis(address_).get(Redis::key_of(name));
  }
  void put(const std::string& name, std::string_view bytes) const override {
    Redis(address_).call({"SET", Redis::key_of(name), bytes});
  }

 private:
  const Address address_;
};

}  // namespace

const Redis::Reply& Redis::Reply::operator[](size_t index) const {
  static const Reply nil{true};
  return index < items.size() ? items[index] : nil;
}

Redis::Redis(const Address& address)
    : address_(address),
      deadline_(Clock::now() + address.time_limit),
      context_(redisConnectWithTimeout(address.host.c_str(), address.port, as_timeval(address.time_limit)), redisFree) {
  if (!context_ || context_->err) give_up(context_ ? context_->errstr : "out of memory");
  redisSetTimeout(context_.get(), as_timeval(address.time_limit));
  refuse_long_arrays(*context_->reader);
  if (!address.password.empty()) {
    try {
      address.user.empty() ? call({"AUTH", address.password}) : call({"AUTH", address.user, address.password});
    } catch (const Fault&) {
      // Its own words may quote a part of the password.
      give_up(Clock::now() < deadline_ ? "it did not take the password" : "it did not answer in time");
    }
  }
  if (!address.database.empty()) call({"SELECT", address.database});
}

void Redis::give_up(std::string_view cause) const {
  throw Fault("cannot use ", address_.url, ": ", address_.quote(cause));
}

// hiredis limits each read, and a server that sends a byte at a time would never reach that limit.
void Redis::await(short event) const {
  for (pollfd watched{context_->fd, event, 0};;) {
    const auto left = std::chrono::ceil<milliseconds>(deadline_ - Clock::now()).count();
    if (left <= 0) give_up("it did not answer in time");
    if (poll(&watched, 1, static_cast<int>(left)) > 0) return;
  }
}

Redis::Reply Redis::call(std::initializer_list<std::string_view> words, std::string_view harmless) {
  std::vector<const char*> starts;
  std::vector<size_t> sizes;
  for (const std::string_view word : words) {
    starts.push_back(word.empty() ? "" : word.data());
    sizes.push_back(word.size());
  }
  const auto check = [&](int result) {
    if (result != REDIS_OK) give_up(context_->err == REDIS_ERR_OOM ? "its answer makes no sense" : context_->errstr);
  };
  check(redisAppendCommandArgv(context_.get(), static_cast<int>(words.size()), starts.data(), sizes.data()));
  for (int is_sent = 0; !is_sent;) {
    await(POLLOUT);
    check(redisBufferWrite(context_.get(), &is_sent));
  }
  void* raw = nullptr;
  for (size_t received = 0; !raw;) {
    await(POLLIN);
    const size_t unread = context_->reader->len - context_->reader->pos;
    check(redisBufferRead(context_.get()));
    received += context_->reader->len - context_->reader->pos - unread;
    if (received > largest_reply) give_up("its answer is longer than any that was asked for");
    check(redisGetReplyFromReader(context_.get(), &raw));
  }
  const std::unique_ptr<void, void (*)(void*)> owner(raw, freeReplyObject);
  Reply reply = copy_of(*static_cast<redisReply*>(raw));
  if (static_cast<redisReply*>(raw)->type != REDIS_REPLY_ERROR) return reply;
  if (harmless.empty() || !reply.text.starts_with(harmless)) give_up(reply.text);
  return {true};
}

std::optional<std::string> Redis::get(const std::string& key) {
  const Reply size = call({"STRLEN", key}, "WRONGTYPE");
  if (!size.text.empty() || !size.items.empty()) give_up("its answer makes no sense");
  if (size.number == 0) return std::nullopt;
  if (size.number > int64_t{largest_object})
    throw TooLarge("it is larger than the limit of ", largest_object >> 20, " MiB");
  Reply value = call({"GET", key});
  return value.is_nil ? std::nullopt : std::optional(std::move(value.text));
}

std::unique_ptr<Remote> open_redis(const Address& address) { return std::make_unique<RedisRemote>(address); }

}  // namespace cruller::fleet
