// Queues and events. A thread that waits for a command runs it if it can; otherwise background threads do.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/device.h"

namespace cruller {

class Event;
class Scheduler;

class Queue : public Counted {
 public:
  Queue(Device& device, bool out_of_order, bool profiling);

  Device& device() const { return device_; }
  unsigned number() const { return number_; }
  bool out_of_order() const { return out_of_order_; }
  bool profiling() const { return profiling_; }
  /// Finishes the queue first.
  void set_modes(bool out_of_order, bool profiling);

  /// How a command of an out-of-order queue stands to the others, beyond its wait list.
  struct Order {
    bool after_all = false;
    bool before_all = false;
  };
  /// A caller that is about to wait says so, and saves waking a thread.
  void submit(Event& event, std::span<Event* const> waits, Order order, bool will_wait);
  void flush();
  /// Returns the code of a command that the device failed and that no wait has reported yet.
  cl_int finish();

 protected:
  /// Says why a command failed.
  virtual void report(const std::string& reason) const = 0;

 private:
  friend Scheduler;

  enum class State {
    idle,      ///< It has no command that can start.
    ready,     ///< It has one, and no thread at work.
    running,   ///< A thread has its stream.
    coasting,  ///< All its commands were started early. No thread waits for the device until there is a reason to.
  };

  /// Runs the commands in flight and notes their outcomes. Returns the code of a new failure.
  cl_int execute(cl_int earlier_fault);

  Device& device_;
  const std::unique_ptr<Stream> stream_;
  std::atomic<bool> out_of_order_;
  std::atomic<bool> profiling_;
  unsigned number_;  ///< Names it in a trace.

  // The rest belongs to the scheduler's lock.
  std::deque<Event*> line_;     ///< Not yet in flight. Out of order, a command joins only when nothing blocks it.
  std::vector<Event*> flight_;  ///< What a thread is running now.
  Event* newest_ = nullptr;     ///< The end of the list of unfinished commands.
  Event* barrier_ = nullptr;
  State state_ = State::idle;
  bool is_lively_ = false;  ///< A command was started early since a runner last looked.
  /// Until the host has heard of a failure, later commands fail too: they would pass off stale data as results.
  cl_int fault_ = CL_SUCCESS;
};

/// A command and its progress, or a user event.
class Event : public Counted {
 public:
  Event(Queue& queue, cl_command_type type, Command&& command)
      : queue_(&queue), type_(type), command_(std::move(command)), status_(CL_QUEUED) {}
  explicit Event(cl_command_type type = CL_COMMAND_USER) : type_(type), status_(CL_SUBMITTED) {}

  Queue* queue() const { return queue_.get(); }
  cl_command_type type() const { return type_; }
  cl_int status() const { return status_.load(std::memory_order_acquire); }

  /// Returns the final status.
  cl_int wait();
  /// Calls back, perhaps at once, when the status reaches `status` or is an error.
  void on_status(cl_int status, std::function<void(cl_int)> callback);
  /// Ends a user event. False if it has ended already.
  bool set_status(cl_int status);

  struct Times {
    uint64_t queued = 0, submitted = 0, started = 0, ended = 0;
  };
  /// These are valid once the command is complete, and the times only if it was `profiled`.
  bool profiled() const { return profiled_; }
  const Times& times() const { return times_; }
  const Counters& counters() const { return counters_; }

 private:
  friend Queue;
  friend Scheduler;

  struct Callback {
    cl_int status;
    std::function<void(cl_int)> call;
  };
  struct Dependent {
    Event* event;
    bool shares_fate;  ///< It named this event in its wait list, rather than only coming after it.
  };

  void start(Stream& stream);
  void run(Stream& stream, const Command& command);
  bool start_early(Stream& stream);
  void count(const Launch& launch);
  void stop_clock(unsigned queue_number);

  const Ref<Queue> queue_;
  const cl_command_type type_;
  Command command_;
  std::atomic<cl_int> status_;
  bool profiled_ = false;
  bool timed_ = false;
  Times times_;
  Counters counters_{};

  // The rest belongs to the scheduler's lock. An unfinished command holds a reference to itself.
  cl_int outcome_ = CL_COMPLETE;
  uint32_t blockers_ = 0;
  bool in_line_ = false;
  bool started_ = false;  ///< Early, by the thread that enqueued it.
  bool awaited_ = false;
  bool follows_all_ = false;  ///< It ends after every older command of its out-of-order queue.
  Event* older_ = nullptr;
  Event* newer_ = nullptr;
  std::vector<Dependent> dependents_;
  std::vector<Callback> callbacks_;
};

/// Waits until every command of every queue has finished, but for those that a user event holds back.
void drain_queues();

}  // namespace cruller
