#include "runtime/queue.h"

#include <algorithm>

#include "runtime/requests.h"
#include "runtime/scheduler.h"
#include "runtime/shared_access.h"
#include "runtime/system.h"
#include "runtime/trace.h"

namespace cruller {

Queue::Queue(Device& device, bool out_of_order, bool profiling)
    : device_(device), stream_(device.open_stream()), out_of_order_(out_of_order), profiling_(profiling) {
  static constinit std::atomic<unsigned> made = 0;
  number_ = ++made;
}

void Queue::set_modes(bool out_of_order, bool profiling) {
  if (out_of_order != out_of_order_) finish();
  out_of_order_ = out_of_order;
  profiling_ = profiling;
}

void Queue::submit(Event& event, std::span<Event* const> waits, Order order, bool will_wait) {
  Scheduler::get().submit(*this, event, waits, order, will_wait);
}
void Queue::flush() { Scheduler::get().flush(); }
cl_int Queue::finish() { return Scheduler::get().finish(*this); }

cl_int Queue::execute(cl_int earlier_fault) {
  Failure failure;
  if (earlier_fault == CL_SUCCESS) {
    try {
      for (Event* event : flight_) {
        if (event->outcome_ == CL_COMPLETE && !event->started_) event->start(*stream_);
      }
    } catch (...) {
      failure = current_failure();
    }
    try {
      stream_->finish();
    } catch (...) {
      if (failure.code == CL_SUCCESS) failure = current_failure();
    }
  }
  const cl_int fault = earlier_fault != CL_SUCCESS ? earlier_fault : failure.code;
  for (Event* event : flight_) {
    if (event->outcome_ == CL_COMPLETE) event->outcome_ = fault;
    if (event->timed_ && event->outcome_ == CL_COMPLETE) event->stop_clock(number_);
    event->command_ = {};  // A host that has waited expects its next release to be the last.
  }
  if (failure.code != CL_SUCCESS) report(failure.reason);
  return failure.code;
}

void Event::start(Stream& stream) {
  if (timed_) times_.submitted = times_.started = now_ns();
  run(stream, command_);
}

void Event::run(Stream& stream, const Command& command) {
  const SharedAccess access(command, queue_->device());
  if (const auto* launch = std::get_if<Launch>(&command)) {
    count(*launch);
    if (timed_ && tracing()) trace_launch_start(queue_->number(), *launch);
    const uint64_t start = launch->meter && stream.is_synchronous() ? now_ns() : 0;
    stream.launch(*launch, counters_);
    if (launch->meter) launch->meter->charge(launch->account, counters_.work_items, start ? now_ns() - start : 0);
    if (!stream.requests.empty()) serve_requests(queue_->device(), stream, *launch);
  } else if (const auto* copy = std::get_if<Copy>(&command)) {
    counters_.bytes_moved = volume(copy->extent);
    stream.copy(*copy);
  } else if (const auto* fill = std::get_if<Fill>(&command)) {
    counters_.bytes_moved = volume(fill->extent);
    stream.fill(*fill);
  } else if (const auto* task = std::get_if<HostTask>(&command)) {
    stream.finish();
    (*task)();
  } else if (const auto* replay = std::get_if<Replay>(&command)) {
    const auto commands = [&] {
      for (const Command& recorded : replay->recording->commands) run(stream, recorded);
    };
    stream.replay(replay->recording->state.get(), std::ref(commands));
  }
}

bool Event::start_early(Stream& stream) {
  const auto* launch = std::get_if<Launch>(&command_);
  if (!launch) return false;
  count(*launch);
  if (SharedAccess::is_needed(*launch) || !stream.launch_early(*launch)) return false;
  if (launch->meter) launch->meter->charge(launch->account, counters_.work_items, 0);
  return true;
}

void Event::count(const Launch& launch) {
  counters_.work_items = volume(launch.range.global);
  counters_.variant = !launch.module->facts.empty();
  counters_.simd_width = launch.kernel().simd_width;
  std::ranges::copy(launch.range.group, counters_.group_size);
}

void Event::stop_clock(unsigned queue_number) {
  Event::Times& times = times_;
  times.ended = now_ns();
  // A device that has its own clock leaves out the time that submitting took.
  uint64_t& duration = counters_.nanoseconds;
  if (duration == 0 || duration > times.ended - times.started) duration = times.ended - times.started;
  times.started = times.ended - duration;
  if (tracing()) trace_command(queue_number, type_, command_, times.started, counters_);
}

cl_int Event::wait() { return Scheduler::get().wait(*this); }
void Event::on_status(cl_int status, std::function<void(cl_int)> callback) {
  Scheduler::get().on_status(*this, status, std::move(callback));
}
bool Event::set_status(cl_int status) { return Scheduler::get().set_status(*this, status); }

void drain_queues() { Scheduler::get().drain(); }

}  // namespace cruller
