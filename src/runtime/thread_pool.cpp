#include "runtime/thread_pool.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <exception>
#include <memory>
#include <utility>

#include "common/settings.h"
#include "runtime/system.h"

namespace cruller {

/// About what a sleep and a wake cost, so back-to-back launches pay for neither, and an idle host pays this once.
constexpr uint64_t pool_spin_ns = 60'000;

/// A word that threads watch for a short while, and then sleep on.
class Signal {
 public:
  std::atomic<uint32_t> value = 0;

  template <class Predicate>
  uint32_t wait_until(const Predicate& ready) {
    uint32_t seen = value.load();
    if (ready(seen)) return seen;
    for (const uint64_t deadline = now_ns() + pool_spin_ns; now_ns() < deadline;) {
      for (int i = 0; i < 16; ++i) {
        seen = value.load();
        if (ready(seen)) return seen;
        pause_in_spin();
      }
    }
    ++sleepers_;
    while (!ready(seen = value.load())) syscall(SYS_futex, &value, FUTEX_WAIT_PRIVATE, seen, nullptr, nullptr, 0);
    --sleepers_;
    return seen;
  }
  void wake(int count) {
    if (sleepers_.load() > 0) syscall(SYS_futex, &value, FUTEX_WAKE_PRIVATE, count, nullptr, nullptr, 0);
  }

 private:
  std::atomic<uint32_t> sleepers_ = 0;
};

struct PoolJob {
  void (*body)(const void*, size_t, unsigned);
  const void* closure;
  std::atomic<unsigned> participants = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr exception = nullptr;
};

class Pool {
 public:
  explicit Pool(unsigned size) : size_(size), shares_(std::make_unique<Share[]>(size)) {}

  unsigned size() const { return size_; }
  bool try_acquire() { return !taken_.exchange(true, std::memory_order_acquire); }

  /// Runs the indices from `first` to `count`, and gives the pool up.
  void run(PoolJob& job, size_t first, size_t count) {
    const size_t left = count - first;
    const unsigned threads = std::min<size_t>(size_, left);
    for (unsigned i = 0; i < size_; ++i) {
      shares_[i].next.store(first + left * std::min(i, threads) / threads, std::memory_order_relaxed);
      shares_[i].end = first + left * std::min(i + 1, threads) / threads;
    }
    job_.store(&job);
    ++posted_.value;
    posted_.wake(static_cast<int>(threads) - 1);
    while (started_ + 1 < threads && start_thread("cruller-worker", &Pool::worker, this)) ++started_;

    work(job, 0);
    job_.store(nullptr);
    inside_.wait_until([](uint32_t workers) { return workers == 0; });
    taken_.store(false, std::memory_order_release);
  }

 private:
  struct alignas(64) Share {
    std::atomic<size_t> next = 0;
    size_t end = 0;
  };

  static void* worker(void* argument) {
    Pool& pool = *static_cast<Pool*>(argument);
    // A new thread has the affinity of its maker, which the host may have pinned to one processor.
    if (cpu_set_t allowed; sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0) {
      sched_setaffinity(0, sizeof allowed, &allowed);
    }
    const unsigned seat = ++pool.seats_;
    for (uint32_t seen = pool.posted_.value.load();;) {
      ++pool.inside_.value;
      if (PoolJob* job = pool.job_.load()) pool.work(*job, seat);
      if (--pool.inside_.value == 0) pool.inside_.wake(1);
      seen = pool.posted_.wait_until([seen](uint32_t posted) { return posted != seen; });
    }
  }

  void work(PoolJob& job, unsigned seat) {
    bool took_part = false;
    try {
      for (unsigned i = 0; i < size_; ++i) {
        Share& share = shares_[(seat + i) % size_];
        for (size_t index; (index = share.next.fetch_add(1, std::memory_order_relaxed)) < share.end;) {
          took_part = true;
          job.body(job.closure, index, seat);
        }
      }
    } catch (...) {
      if (!job.failed.exchange(true)) job.exception = std::current_exception();
    }
    if (took_part) job.participants.fetch_add(1, std::memory_order_relaxed);
  }

  const unsigned size_;
  const std::unique_ptr<Share[]> shares_;
  std::atomic<bool> taken_ = false;
  unsigned started_ = 0;
  std::atomic<unsigned> seats_ = 0;
  alignas(64) std::atomic<PoolJob*> job_ = nullptr;
  Signal posted_;              ///< Counts jobs.
  alignas(64) Signal inside_;  ///< Counts the workers that may be looking at the job.
};

class Team {
 public:
  unsigned first = 0;
  unsigned size = 0;  ///< 0 for all the processors.
  Team* next = nullptr;
  std::atomic<Pool*> pool = nullptr;
};

namespace {

constinit Team whole_team;
constinit std::atomic<Team*> teams = &whole_team;
constinit thread_local Team* current_team = &whole_team;

unsigned wanted_threads() {
  // Found once, so that a seat's number means the same after a fork.
  static const unsigned threads = [] {
    const long asked = std::strtol(setting(Setting::threads).c_str(), nullptr, 10);
    return asked > 0 ? static_cast<unsigned>(std::min(asked, 1024L)) : usable_processors();
  }();
  return threads;
}

Pool& pool() {
  Team& team = *current_team;
  Pool* current = team.pool.load(std::memory_order_acquire);
  if (current) return *current;
  // The workers do not follow a fork, so the child starts again.
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    for (Team* each = teams; each; each = each->next) each->pool = nullptr;
  });
  auto fresh = std::make_unique<Pool>(team.size ? team.size : wanted_threads());
  return team.pool.compare_exchange_strong(current, fresh.get()) ? *fresh.release() : *current;
}

}  // namespace

Team& find_team(unsigned first, unsigned size) {
  for (Team* team = teams; team; team = team->next) {
    if (team->first == first && team->size == size) return *team;
  }
  auto* team = new Team{first, size, teams};
  while (!teams.compare_exchange_weak(team->next, team)) {
  }
  return *team;
}

UsingTeam::UsingTeam(Team& team) : before_(std::exchange(current_team, &team)) {}
UsingTeam::~UsingTeam() { current_team = before_; }

unsigned pool_size() { return pool().size(); }

unsigned run_on_pool(size_t count, void (*body)(const void*, size_t, unsigned), const void* closure) {
  Pool& threads = pool();
  // While another queue has the workers, this one gets on by itself.
  for (size_t index = 0; index < count; ++index) {
    if (threads.size() > 1 && count - index > 1 && threads.try_acquire()) {
      PoolJob job{body, closure};
      threads.run(job, index, count);
      if (job.exception) std::rethrow_exception(job.exception);
      return job.participants;
    }
    body(closure, index, 0);
  }
  return 1;
}

}  // namespace cruller
