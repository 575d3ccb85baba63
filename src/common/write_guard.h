#pragma once

#include <csignal>

namespace cruller {

/// While it lives, a write of this thread past the process's limit on file size fails, and does not kill the host.
class WriteGuard {
 public:
  WriteGuard() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals_, &before_);
  }
  ~WriteGuard() {
    if (sigismember(&before_, SIGXFSZ)) return;
    const timespec no_wait{};
    sigtimedwait(&signals_, nullptr, &no_wait);
    pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
  }
  WriteGuard(const WriteGuard&) = delete;
  WriteGuard& operator=(const WriteGuard&) = delete;

 private:
  sigset_t signals_{};
  sigset_t before_{};
};

}  // namespace cruller
