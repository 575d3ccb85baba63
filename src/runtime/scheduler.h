// Decides which thread runs each command, and when.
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
  void join_line(Event& event);
  void list_if_ready(Queue& queue);
  void move(Queue& queue, Queue::State state);
  void start_early(Queue& queue, Event& event, Lock& lock);
  void stop_coasting();
  void rouse(Haste haste);
  static void* runner(void* argument);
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
