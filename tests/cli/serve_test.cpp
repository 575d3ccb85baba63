#include <unistd.h>

#include <csignal>
#include <list>

#include "cli/desk.h"

namespace cruller::test {
namespace {

struct Serving : Desk {
  void start(Words more = {}) {
    more.insert(more.begin(), {"serve", "--socket", socket});
    service.emplace(cruller_words(more), how);
    service->await_message("serving at");
    how.environment["CRULLER_COMPILER"] = "unix:" + socket;
  }
  /// Returns the service's log.
  std::string stop() {
    service->signal(SIGTERM);
    const Ended ended = service->wait();
    CHECK(ended.status == 0);
    return ended.err;
  }
  void start_32_hosts() const {
    std::list<Process> hosts;
    for (int i = 0; i < 32; ++i) hosts.emplace_back(host_words(1), how);
    for (Process& host : hosts) CHECK_THAT(host.wait().out, Catch::StartsWith(sum(1, "c")));
  }

  const std::string socket = dir.path() / "socket";
  std::optional<Process> service;
};

}  // namespace

TEST_CASE_METHOD(Serving, "32 processes that start cold together are all right") {
  start_32_hosts();
  CHECK(report({"verify"})["entries"] == 1);
}

TEST_CASE_METHOD(Serving, "through the service, 32 processes cause one compile") {
  start();
  start_32_hosts();
  CHECK(occurrences(stop(), ": compiled ") == 1);
  CHECK(!fs::exists(socket));
}

TEST_CASE_METHOD(Serving, "clients share a compile only if their headers agree") {
  start();
  how.environment["CRULLER_CACHE_DIR"] = "none";
  CHECK(host(1) == sum(1, "compiled"));
  CHECK(host(1) == sum(1, "compiled"));
  how.folder = dir.write("other/scale.h", "#define SCALE 7").parent_path();
  CHECK(host(1) == sum(1, "compiled", 7));
  const std::string log = stop();
  CHECK(occurrences(log, ": compiled ") == 2);
  CHECK(occurrences(log, ": shared ") == 1);
}

TEST_CASE_METHOD(Serving, "a compile past the service's limits fails alone") {
  std::string endless = "#define A0 +1\n";
  for (int i = 1; i < 40; ++i)
    endless += "#define A" + std::to_string(i) + " A" + std::to_string(i - 1) + " A" + std::to_string(i - 1) + "\n";
  const bool by_time = GENERATE(true, false);
  start(by_time ? Words{"--time-limit", "1"} : Words{"--memory-limit", "48M"});
  endless += by_time ? "#if A39\n#endif\n" : "constant int x = A39;";
  CHECK_THAT(run_program({host_file("plain_host"), endless}, how).err,
             Contains(by_time ? "time limit of 1 s" : "out of memory"));
  CHECK(host(1) == sum(1, "compiled"));
  CHECK(occurrences(stop(), ": compiled ") == 1);
}

TEST_CASE_METHOD(Serving, "a client whose service is down compiles by itself, and the service can start again") {
  start();
  CHECK_THAT(cruller({"serve", "--socket", socket}).err, Contains("another service"));
  service.reset();
  CHECK(host(1) == sum(1, "compiled"));
  start();
  CHECK(host(2) == sum(2, "compiled"));
  CHECK(occurrences(stop(), ": compiled ") == 1);
}

TEST_CASE_METHOD(Serving, "the service serves only the users that it was told to") {
  if (geteuid() != 0) {
    WARN("only root can play a second user");
    return;
  }
  const bool invited = GENERATE(true, false);
  start({"--allow-user", std::to_string(invited ? nobody : nobody - 1)});
  fs::permissions(dir.path(), fs::perms(0755));
  Words app = host_words(1);
  fs::copy_file(app[0], dir.path() / "app");
  app[0] = dir.path() / "app";
  how.as_stranger = true;
  run_program(app, how);
  CHECK_THAT(stop(), Contains(invited ? ": compiled " : ": refused"));
}

}  // namespace cruller::test
