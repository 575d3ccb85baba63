// Real servers for a fleet's store, on loopback.
#pragma once

#include <optional>

#include "support/process.h"

namespace cruller::test {

/// A socket that listens on a free port of loopback, and the port.
std::pair<int, int> listen_on_loopback();

class RedisServer {
 public:
  explicit RedisServer(std::vector<std::string> options = {});

  std::string url() const { return "redis://127.0.0.1:" + std::to_string(port_); }
  /// Empty, and on the same port.
  void restart();
  void stop() { process.reset(); }
  /// What redis-cli prints.
  std::string ask(std::vector<std::string> words) const;

  std::optional<Process> process;

 private:
  const TempDir dir_;
  const int port_;
  const std::vector<std::string> options_;
};

/// nginx, which serves a folder and takes PUT.
class WebServer {
 public:
  /// `more` goes in the configuration's `server` block.
  explicit WebServer(bool is_secure = false, const std::string& more = "");

  std::string url() const { return scheme_ + "://127.0.0.1:" + std::to_string(port_) + "/kernels"; }
  std::filesystem::path folder() const { return dir_.path() / "root/kernels"; }
  std::filesystem::path certificate() const { return dir_.path() / "certificate.pem"; }
  void stop() { process_.reset(); }

 private:
  const TempDir dir_;
  const int port_;
  const std::string scheme_;
  std::optional<Process> process_;
};

}  // namespace cruller::test
