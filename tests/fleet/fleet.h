#pragma once

#include <csignal>
#include <deque>
#include <thread>

#include "cli/desk.h"
#include "support/servers.h"

namespace cruller::test {

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// A desk with a key, and the means to start boxes and builders beside it.
struct Fleet : Desk {
  Fleet() {
    how.environment["no_proxy"] = "127.0.0.1";
    must({"keygen", "-o", "key"});
  }

  /// A machine with its own cache, a service, and no compiler.
  struct Box {
    Box(const Fleet& fleet, const std::string& url, const Words& options = {}) : fleet(fleet), how(fleet.how) {
      const std::string socket = place.path() / "socket";
      how.environment["CRULLER_CACHE_DIR"] = place.path() / "cache";
      how.environment["CRULLER_COMPILER"] = "none";
      service.emplace(
          cruller_words(Words{"serve", "--socket", socket, "--remote", url, "--trust", "key.pub"} + options), how);
      service->await_message("serving at");
      how.environment["CRULLER_COMPILER"] = "unix:" + socket;
    }

    Ended run(int offset) const { return run_program(fleet.host_words(offset), how); }
    /// Once the service has stopped backing off.
    std::string run_until_served(int offset) const {
      for (int tries = 0; tries < 300; ++tries) {
        if (const Ended ended = run(offset); ended.status == 0) return ended.out;
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
      }
      return "never served";
    }
    Ended cruller(const Words& words) const { return run_program(cruller_words(words), how); }
    int count(const char* name) const { return nlohmann::json::parse(cruller({"stats", "--json"}).out)["fleet"][name]; }
    std::string stop() {
      service->signal(SIGTERM);
      return service->wait().err;
    }

    const Fleet& fleet;
    const TempDir place;
    Launching how;
    std::optional<Process> service;
  };

  Process& start_builder(const std::string& url, const Words& options = {}) {
    Process& builder = builders.emplace_back(
        cruller_words(Words{"builder", "--remote", url, "--sign", "key", "-j", "1"} + options), how);
    builder.await_message("building for");
    return builder;
  }

  /// Builds scaled.cl here, and pushes the whole cache.
  void publish(const std::string& url, int offset, const Words& options = {"--sign", "key"}) const {
    host(offset);
    must(Words{"push", "--remote", url} + options);
  }

  std::deque<Process> builders;
};

}  // namespace cruller::test
