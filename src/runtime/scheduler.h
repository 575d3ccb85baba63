// Decides when each command starts, and on which thread.
#pragma once

#include <condition_variable>
#include <mutex>

#include "runtime/queue.h"

namespace cruller {

/// One lock covers every queue and event, and is held for a few dozen instructions at a time. No destructor and no
/// callback runs under it.
class Scheduler {
 public:
  static Scheduler& get();

  /// As Queue and Event describe them.
  void submit(Queue& queue, Event& event, std::span<Event* const> waits, Queue::Order order, bool will_wait);
  void flush();
  cl_int wait(Event& event);
  cl_int finish(Queue& queue);
  void on_status(Event& event, cl_int status, std::function<void(cl_int)> callback);
  bool set_status(Event& event, cl_int status);
  void drain();

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Callbacks = std::vector<Event::Callback>;
  enum class Haste { soon, now };

  Scheduler();

  static void block(Event& event, Event& earlier, bool shares_fate);
  void join_line(Event& event);
  void list_if_ready(Queue& queue);
  /// Sees to it that a runner will come to the ready queues.
  void rouse(Haste haste);
  static void* runner(void* argument);
  void wait(Event& event, Lock& lock);
  /// Runs the next commands of a ready queue. A waiter names its `goal`, and a runner has none.
  void step(Queue& queue, Lock& lock, const Event* goal);
  void take_batch(Queue& queue, const Event* goal, Callbacks& due);
  static void advance(Event& event, cl_int status, Callbacks& due);
  void conclude(Event& event, Callbacks& due);
  static void call(Callbacks& due);
  /// No other thread follows a fork. What they were running fails in the child, and the rest goes on.
  void restart_in_child();

  std::mutex mutex_;
  std::condition_variable wanted_;     ///< Runners sleep here.
  std::condition_variable concluded_;  ///< Waiters sleep here.
  std::vector<Queue*> ready_;          ///< Queues with a command that can start, and no thread at work.
  std::vector<Queue*> running_;
  uint64_t submissions_ = 0;
  unsigned runners_ = 0;
  unsigned occupied_ = 0;  ///< Runners in a command or a callback.
  unsigned napping_ = 0;
};

}  // namespace cruller
