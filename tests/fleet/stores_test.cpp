// Pushing and pulling, forgeries, and stores that fail.
#include <sys/socket.h>
#include <unistd.h>

#include "fleet/backoff.h"
#include "fleet/fleet.h"
#include "fleet/statement.h"

namespace cruller::test {
namespace {

std::vector<fs::path> objects_of(const WebServer& server) { return {fs::directory_iterator(server.folder()), {}}; }

/// Answers one connection with `first`, and then with `again` for as long as it is listened to.
class Babbler {
 public:
  Babbler(const std::string& first, const std::string& again, std::chrono::milliseconds pause)
      : place_(listen_on_loopback()) {
    thread_ = std::thread([=, this] {
      const Descriptor line(accept4(place_.first, nullptr, nullptr, SOCK_CLOEXEC));
      for (const std::string* text = &first; send(line.get(), text->data(), text->size(), MSG_NOSIGNAL) >= 0;
           text = &again)
        std::this_thread::sleep_for(pause);
    });
  }
  ~Babbler() {
    shutdown(place_.first, SHUT_RDWR);
    thread_.join();
    close(place_.first);
  }
  std::string url(const char* scheme) const { return concat(scheme, "://127.0.0.1:", place_.second); }

 private:
  const std::pair<int, int> place_;
  std::thread thread_;
};

}  // namespace

TEST_CASE_METHOD(Fleet, "what a pipeline pushes, from a cache or a bundle, serves a box and can be pulled") {
  const RedisServer redis;
  const WebServer plain, secure(true);
  const std::string url = std::vector{redis.url() + "/3", plain.url() + "/", secure.url()}[GENERATE(0, 1, 2)];
  const Words certificate = {"--ca-file", secure.certificate()};
  CAPTURE(url);
  publish(url, 1, Words{"--sign", "key"} + certificate);
  must({"bundle", "-o", "old.bundle", "scaled.cl", "--options", "-DOFFSET=2", "--target", "x86-64-v2"});
  must(Words{"push", "old.bundle", "--remote", url, "--sign", "key"} + certificate);

  const Box box(*this, url, certificate);
  CHECK(box.run(1).out == sum(1, "compiled"));
  CHECK(box.run(2).out == sum(2, "compiled"));
  CHECK(box.run(3).status == 1);
  CHECK(box.cruller({"doctor"}).status == 0);
  if (url == secure.url()) CHECK_THAT(Box(*this, url).run(1).err, Contains("certificate"));

  how.environment["CRULLER_CACHE_DIR"] = dir.path() / "ahead";
  how.environment["CRULLER_COMPILER"] = "none";
  how.environment["CRULLER_REMOTE"] = url;
  how.environment["CRULLER_TRUST"] = "key.pub";
  CHECK(report(Words{"pull", "scaled.cl", "--options", "-DOFFSET=1"} + certificate)["fetched"] == 1);
  CHECK(cruller(Words{"pull", "scaled.cl", "--options", "-DOFFSET=3"} + certificate).status == 1);
  CHECK(host(1) == sum(1, "cached"));
}

TEST_CASE_METHOD(Fleet,
                 "an entry that is unsigned, altered, moved, too large or a stranger's is a miss, and is logged") {
  const WebServer server;
  publish(server.url(), 1);
  const fs::path file = objects_of(server).at(0);
  std::string bytes = read_file(file);
  const char* reason = "its signature does not hold";
  SECTION("unsigned") {
    bytes = fleet::read_object(bytes)[0].statement;
    reason = "it is not signed";
  }
  SECTION("altered") { bytes[bytes.size() - 100] ^= 1; }
  SECTION("signed with zeros") {
    std::vector<fleet::Signed> entries = fleet::read_object(bytes);
    entries[0].signature = {};
    bytes = fleet::write_object(entries);
  }
  SECTION("cut short") {
    bytes.resize(bytes.size() / 2);
    reason = "it is cut short";
  }
  SECTION("moved from another build") {
    publish(server.url(), 2);
    bytes = read_file(objects_of(server).at(objects_of(server)[0] == file));
    reason = "it was signed for another build";
  }
  SECTION("a stranger's") {
    fs::remove(file);
    must({"keygen", "-o", "other"});
    publish(server.url(), 1, {"--sign", "other"});
    bytes = read_file(file);
    reason = "is not trusted";
    CHECK(Box(*this, server.url(), {"--trust", "other.pub"}).run(1).out == sum(1, "compiled"));
  }
  SECTION("too large") {
    bytes.resize(fleet::largest_object + 1);
    reason = "larger than the limit";
  }
  dir.write(file, bytes);
  Box box(*this, server.url());
  const Ended ended = box.run(1);
  CHECK(ended.status == 1);
  CHECK_THAT(ended.err, Contains(reason));
  CHECK(box.count("refusals") == 1);
  publish(server.url(), 1);
  CHECK(box.run(1).out == sum(1, "compiled"));
  CHECK_THAT(box.stop(), Contains("refused") && Contains(reason));
}

TEST_CASE_METHOD(Fleet, "an entry serves only the headers that it was signed for") {
  const WebServer server;
  publish(server.url(), 1);
  dir.write("scale.h", "#define SCALE 7\n");
  CHECK_THAT(Box(*this, server.url()).run(1).err, Contains("only for other headers"));
}

TEST_CASE_METHOD(Fleet, "a store that is down or stuck costs one wait, and serves again when it is back") {
  RedisServer redis;
  const Box box(*this, redis.url(), {"--remote-timeout", "0.5"});
  const bool is_stuck = GENERATE(false, true);
  is_stuck ? redis.process->signal(SIGSTOP) : redis.stop();
  CHECK_THAT(box.run(1).err, Contains(is_stuck ? "did not answer in time" : "Connection refused"));
  CHECK(box.count("faults") == 1);
  CHECK(cruller({"doctor", "--remote", redis.url(), "--remote-timeout", "0.1", "--trust", "key.pub"}).status == 1);
  redis.restart();
  publish(redis.url(), 1);
  CHECK(box.run_until_served(1) == sum(1, "compiled"));
}

TEST_CASE("after each fault in a row a store is left alone for longer, and not for the same time by every box") {
  using namespace std::chrono_literals;
  const fleet::Backoff::Clock::time_point start;
  int early = 0;
  for (int box = 0; box < 100; ++box) {
    fleet::Backoff backoff;
    backoff.fail("down", start);
    REQUIRE(backoff.obstacle(start + 999ms) == "down");
    const bool is_early = backoff.obstacle(start + 2s).empty();
    early += is_early;
    REQUIRE((is_early || backoff.obstacle(start + 3s).empty()));
    REQUIRE(backoff.obstacle(start + 3s) == "down");  // One caller tries at a time.
    backoff.fail("still down", start + 3s);
    REQUIRE(backoff.obstacle(start + 4999ms) == "still down");
    backoff.succeed();
    REQUIRE(backoff.obstacle(start + 3s).empty());
  }
  CHECK((early > 10 && early < 90));
}

TEST_CASE_METHOD(Fleet, "a store that talks rubbish, drips or floods is given up") {
  using namespace std::chrono_literals;
  const std::string flood(1 << 20, 'x');
  struct Babble {
    const char* scheme;
    std::string first, again;
    std::chrono::milliseconds pause;
    const char* reason;
  };
  const Babble babbles[] = {{"redis", "rubbish\r\n", "x", 10ms, "Protocol error"},
                            {"redis", "*2000000000\r\n", ":1\r\n", 10ms, "makes no sense"},
                            {"redis", "$100000\r\n", "x", 10ms, "in time"},
                            {"redis", "$4000000000\r\n", flood, 0ms, "cannot use"},
                            {"http", "rubbish\r\n", "x", 10ms, "cannot use"},
                            {"http", "HTTP/1.1 200 OK\r\n\r\n", "x", 10ms, "Timeout"},
                            {"http", "HTTP/1.1 503 Busy\r\nContent-Length: 0\r\n\r\n", "x", 10ms, "status 503"}};
  for (const Babble& babble : babbles) {
    CAPTURE(babble.first);
    const Babbler store(babble.first, babble.again, babble.pause);
    const Box box(*this, store.url(babble.scheme), {"--remote-timeout", "0.5"});
    CHECK_THAT(box.run(1).err, Contains(babble.reason));
    CHECK(box.count("faults") == 1);
  }
}

TEST_CASE_METHOD(Fleet, "a store that is full refuses orders and pushes, and still serves what it has") {
  const RedisServer redis;
  publish(redis.url(), 1);
  redis.ask({"CONFIG", "SET", "maxmemory", "1"});
  const Box box(*this, redis.url(), {"--request"});
  CHECK_THAT(box.run(2).err, Contains("OOM"));
  CHECK(box.run(1).out == sum(1, "compiled"));
  CHECK_THAT(cruller({"push", "--remote", redis.url(), "--sign", "key"}).err, Contains("OOM"));
}

TEST_CASE_METHOD(Fleet, "a box that asks where no builder runs is told so") {
  const RedisServer redis;
  CHECK_THAT(Box(*this, redis.url(), {"--request"}).run(1).err, Contains("no builder is running"));
}

TEST_CASE_METHOD(Fleet, "a password comes from a file or the environment, and is in no message") {
  const RedisServer redis({"--requirepass", "open sesame"});
  const WebServer server(
      false, "auth_basic store; auth_basic_user_file " + dir.write("users", "box:{PLAIN}open sesame\n").string() + ";");
  const std::string url = GENERATE(true, false) ? redis.url() : "http://box@" + server.url().substr(7);
  dir.write("password", "open sesame\r\n");
  publish(url, 1, {"--sign", "key", "--password-file", "password"});
  how.environment["CRULLER_REMOTE_PASSWORD"] = "open sesame";
  CHECK(Box(*this, url).run(1).out == sum(1, "compiled"));

  how.environment["CRULLER_REMOTE_PASSWORD"] = "close sesame";
  Box locked_out(*this, url);
  const Ended ended = locked_out.run(1);
  CHECK(ended.status == 1);
  how.environment["CRULLER_REMOTE"] = "redis://:sesame@127.0.0.1";
  const Ended doctor = cruller({"doctor", "--trust", "key.pub"});
  CHECK_THAT(doctor.out, Contains("must hold no password"));
  CHECK_THAT(ended.err + locked_out.stop() + doctor.out + doctor.err, !Contains("sesame"));
}

TEST_CASE_METHOD(Fleet, "keys are never overwritten or mixed up, and may be saved on any system") {
  const std::string secret = read_file(dir.path() / "key");
  CHECK(fs::status(dir.path() / "key").permissions() == fs::perms(0600));
  dir.write("windows.pub", "\xef\xbb\xbf# Ours.\r\n" + read_file(dir.path() / "key.pub").substr(0, 65) + "\r\n");
  must({"doctor", "--trust", "windows.pub"});
  const RedisServer redis;
  const std::pair<Words, const char*> cases[] = {
      {{"keygen", "-o", "key"}, "File exists"},
      {{"serve", "--socket", "s", "--remote", redis.url()}, "--trust"},
      {{"serve", "--socket", "s", "--remote", redis.url(), "--trust", "key"}, "is a secret key"},
      {{"serve", "--socket", "s", "--remote", redis.url(), "--trust", "scale.h"}, "holds no key"},
      {{"serve", "--socket", "s", "--remote", "http://127.0.0.1", "--trust", "key.pub", "--request"}, "redis://"},
      {{"push", "--remote", redis.url(), "--sign", "key.pub"}, "cannot sign"},
      {{"push", "--remote", redis.url(), "--sign", "scaled.cl"}, "not a key"},
      {{"push", "--remote", "ftp://127.0.0.1", "--sign", "key"}, "starts with redis://"},
      {{"push", source_dir() / "tests/compatibility/0.1/sample.bundle", "--remote", redis.url(), "--sign", "key"},
       "make it again"}};
  for (const auto& [words, cause] : cases) {
    CAPTURE(words);
    const Ended ended = cruller(words);
    CHECK(ended.status != 0);
    CHECK_THAT(ended.err, Contains(cause));
  }
  CHECK(read_file(dir.path() / "key") == secret);
}

TEST_CASE_METHOD(Fleet, "what release 0.2 signed still serves, and its bundle can still be pushed") {
  const fs::path release = source_dir() / "tests/compatibility/0.2";
  const WebServer server;
  if (GENERATE(false, true)) {
    fs::copy(release / "store", server.folder());
  } else {
    must({"push", release / "window.bundle", "--remote", server.url(), "--sign", "key"});
  }
  Box box(*this, server.url(), {"--trust", release / "key.pub"});
  box.how.environment["CRULLER_SPECIALISE"] = "always";
  box.how.environment["CRULLER_LOG"] = "variants";
  const Words frames = {build_dir() / "tests/variants/frames_host", "2000000000", release / "window.cl"};
  Process(frames, box.how).await_message("ready in");
  CHECK(box.count("hits") == 2);
}

}  // namespace cruller::test
