// Decides which thread runs each command, and when.
//
// A queue is in one of four states. A runner is a background thread, and a waiter is a host thread that needs a result.
//
//             its first command           a runner or a waiter takes a batch,
//             is free to start            or the host starts a launch early
//      idle ------------------> ready ---------------------------------------> running
//       ^                       ^   ^                                           | | |
//       |                       |   +---------- the launch did not start -------+ | |
//       |                       |                                                 | |
//       |                       +--- coasting <------- the launch started --------+ |
//       |     another command, a flush, a wait,                                     |
//       |     a callback, or a nap with no news                                     |
//       +---------------------------------------- the batch has ended --------------+
#pragma once

#include <condition_variable>
#include <mutex>

#include "runtime/queue.h"

namespace cruller {

/// One lock covers every queue and event, and is held for a few dozen instructions at a time. No destructor and no
/// callback runs under it. The public calls are those of Queue and Event.
class Scheduler {
 public:
  static Scheduler& get();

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
  static void keep_order(Queue& queue, Event& event, Queue::Order order);
  void join_line(Event& event);
  void list_if_ready(Queue& queue);
  void move(Queue& queue, Queue::State state);
  static bool may_start_early(const Queue& queue, const Event& event);
  void start_early(Queue& queue, Event& event, Lock& lock);
  void stop_coasting();
  void rouse(Haste haste);
  static void* runner(void* scheduler);
  [[noreturn]] void serve();
  void take_nap(Lock& lock);
  static bool waiter_may_run(const Event& event);
  void wait(Event& event, Lock& lock);
  void step(Queue& queue, Lock& lock, const Event* goal);
  void take_batch(Queue& queue, const Event* goal, Callbacks& due);
  static void advance(Event& event, cl_int status, Callbacks& due);
  void conclude(Event& event, Callbacks& due);
  static void call(Callbacks& due);
  void restart_in_child();

  std::mutex mutex_;
  std::condition_variable wanted_;                  ///< Runners sleep here.
  std::condition_variable concluded_;               ///< Waiters sleep here.
  std::vector<Queue*> ready_, running_, coasting_;  ///< The queues in each state.
  uint64_t submissions_ = 0;
  unsigned runners_ = 0;
  unsigned occupied_ = 0;  ///< Runners in a command or a callback.
  unsigned napping_ = 0;
};

}  // namespace cruller
