#include "runtime/scheduler.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>

#include "runtime/system.h"
#include "runtime/trace.h"

namespace cruller {
namespace {

/// A runner that has seen commands lately looks for more this often, so that enqueueing needs no system call.
constexpr std::chrono::microseconds nap{500};
constexpr unsigned max_runners = 8;
constexpr uint64_t waiter_spin_ns = 5'000;

void spin_briefly(const Event& event) {
  const uint64_t end = now_ns() + waiter_spin_ns;
  while (event.status() > CL_COMPLETE && now_ns() < end) pause_in_spin();
}

}  // namespace

Scheduler& Scheduler::get() {
  static Scheduler& scheduler = *new Scheduler;
  return scheduler;
}

void Scheduler::submit(Queue& queue, Event& event, std::span<Event* const> waits, Queue::Order order, bool will_wait) {
  event.profiled_ = queue.profiling();
  event.timed_ = event.profiled_ || tracing();
  if (event.timed_) event.times_.queued = now_ns();

  Lock lock(mutex_);
  for (Event* earlier : waits) block(event, *earlier, true);
  if (queue.out_of_order()) keep_order(queue, event, order);
  if (!queue.out_of_order() || event.blockers_ == 0) join_line(event);
  event.add_ref();
  event.older_ = std::exchange(queue.newest_, &event);
  if (event.older_) event.older_->newer_ = &event;
  ++submissions_;
  if (event.blockers_ > 0) stop_coasting();
  if (will_wait) return;
  if (queue.stream_->starts_early()) start_early(queue, event, lock);
  rouse(Haste::soon);
}

void Scheduler::flush() {
  const Lock lock(mutex_);
  stop_coasting();
  rouse(Haste::now);
}

cl_int Scheduler::wait(Event& event) {
  if (event.status() == CL_COMPLETE) return CL_COMPLETE;
  Lock lock(mutex_);
  wait(event, lock);
  if (event.status() < 0 && event.queue_) event.queue_->fault_ = CL_SUCCESS;
  return event.status();
}

cl_int Scheduler::finish(Queue& queue) {
  Ref<Event> newest;
  std::vector<Ref<Event>> older;
  Lock lock(mutex_);
  newest = queue.newest_;
  if (newest && queue.out_of_order()) {
    for (Event* event = newest->older_; event; event = event->older_) older.emplace_back(event);
  }
  for (size_t i = older.size(); i-- > 0;) wait(*older[i], lock);
  if (newest) wait(*newest, lock);
  return std::exchange(queue.fault_, CL_SUCCESS);
}

void Scheduler::on_status(Event& event, cl_int status, std::function<void(cl_int)> callback) {
  Lock lock(mutex_);
  const cl_int current = event.status();
  if (current > status) {
    event.callbacks_.push_back({status, std::move(callback)});
    stop_coasting();
    return rouse(Haste::now);
  }
  lock.unlock();
  callback(current < 0 ? current : status);
}

bool Scheduler::set_status(Event& event, cl_int status) {
  Callbacks due;
  Lock lock(mutex_);
  if (event.status() <= CL_COMPLETE) return false;
  event.outcome_ = status;
  conclude(event, due);
  rouse(Haste::now);
  lock.unlock();
  concluded_.notify_all();
  call(due);
  return true;
}

void Scheduler::drain() {
  for (Lock lock(mutex_); stop_coasting(), !ready_.empty() || !running_.empty();) {
    const Queue& queue = *(running_.empty() ? ready_ : running_).front();
    Ref<Event> event = queue.flight_.empty() ? queue.line_.front() : queue.flight_.back();
    wait(*event, lock);
    lock.unlock();
    event = nullptr;
    lock.lock();
  }
}

Scheduler::Scheduler() {
  pthread_atfork([] { get().mutex_.lock(); }, [] { get().mutex_.unlock(); }, [] { get().restart_in_child(); });
}

void Scheduler::block(Event& event, Event& earlier, bool shares_fate) {
  if (earlier.status() > CL_COMPLETE) {
    earlier.dependents_.push_back({&event, shares_fate});
    ++event.blockers_;
  } else if (earlier.status() < 0 && shares_fate) {
    event.outcome_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
}

void Scheduler::keep_order(Queue& queue, Event& event, Queue::Order order) {
  event.follows_all_ = order.after_all;
  if (order.after_all) {
    for (Event* earlier = queue.newest_; earlier; earlier = earlier->older_) {
      block(event, *earlier, false);
      if (earlier->follows_all_) break;  // It stands for all that are older.
    }
  } else if (queue.barrier_) {
    block(event, *queue.barrier_, false);
  }
  if (order.before_all) queue.barrier_ = &event;
}

void Scheduler::join_line(Event& event) {
  event.queue_->line_.push_back(&event);
  event.in_line_ = true;
  list_if_ready(*event.queue_);
}

void Scheduler::list_if_ready(Queue& queue) {
  if (queue.state_ == Queue::State::ready || queue.state_ == Queue::State::running || queue.line_.empty() ||
      queue.line_.front()->blockers_ > 0)
    return;
  move(queue, Queue::State::ready);
}

void Scheduler::move(Queue& queue, Queue::State state) {
  std::vector<Queue*>* lists[] = {nullptr, &ready_, &running_, &coasting_};
  if (auto* from = lists[static_cast<int>(std::exchange(queue.state_, state))]) std::erase(*from, &queue);
  if (auto* to = lists[static_cast<int>(state)]) to->push_back(&queue);
}

bool Scheduler::may_start_early(const Queue& queue, const Event& event) {
  if (queue.state_ != Queue::State::ready || queue.fault_ != CL_SUCCESS) return false;
  if (event.blockers_ > 0 || event.outcome_ != CL_COMPLETE || event.timed_) return false;
  const size_t count = queue.line_.size();
  if (queue.line_.back() != &event || count >= queue.stream_->batch_size()) return false;
  return count == 1 || queue.line_[count - 2]->started_;
}

/// A GPU would stand idle for as long as a runner takes to wake, and again each time that one waited for it.
void Scheduler::start_early(Queue& queue, Event& event, Lock& lock) {
  if (!may_start_early(queue, event)) return;
  move(queue, Queue::State::running);
  lock.unlock();
  const bool started = event.start_early(*queue.stream_);
  lock.lock();
  event.started_ = started;
  queue.is_lively_ = true;
  move(queue, started && queue.line_.back() == &event ? Queue::State::coasting : Queue::State::ready);
}

void Scheduler::stop_coasting() {
  while (!coasting_.empty()) move(*coasting_.back(), Queue::State::ready);
}

/// Sees to it that a runner will come to the ready queues, and watch the coasting ones.
void Scheduler::rouse(Haste haste) {
  if (ready_.empty() && coasting_.empty()) return;
  const bool is_urgent = !ready_.empty() && haste == Haste::now;
  if (napping_ > 0 && !is_urgent) return;
  if (runners_ > occupied_) return wanted_.notify_one();
  if (runners_ < max_runners && start_thread("cruller-queue", &Scheduler::runner, this)) ++runners_;
}

void* Scheduler::runner(void* scheduler) { static_cast<Scheduler*>(scheduler)->serve(); }

void Scheduler::serve() {
  Lock lock(mutex_);
  uint64_t submissions_seen = 0;
  for (;;) {
    if (!ready_.empty()) {
      step(*ready_.front(), lock, nullptr);
      continue;
    }
    const bool host_is_active = submissions_seen != submissions_;
    submissions_seen = submissions_;
    if (host_is_active || !coasting_.empty()) {
      take_nap(lock);
    } else {
      wanted_.wait(lock);
    }
  }
}

/// Afterwards, a coasting queue that got no command meanwhile is ready, so that its commands come to an end.
void Scheduler::take_nap(Lock& lock) {
  ++napping_;
  wanted_.wait_for(lock, nap);
  --napping_;
  for (size_t i = coasting_.size(); i-- > 0;) {
    Queue& queue = *coasting_[i];
    if (!queue.is_lively_) move(queue, Queue::State::ready);
    queue.is_lively_ = false;
  }
}

bool Scheduler::waiter_may_run(const Event& event) {
  const Queue* queue = event.queue();
  if (!queue || queue->state_ != Queue::State::ready) return false;
  // Out of order, the head of the line may be a long command that the waiter has no need of.
  return !queue->out_of_order() || queue->line_.front() == &event;
}

void Scheduler::wait(Event& event, Lock& lock) {
  bool has_spun = false;
  while (event.status() > CL_COMPLETE) {
    stop_coasting();
    if (waiter_may_run(event)) {
      step(*event.queue(), lock, &event);
      continue;
    }
    rouse(Haste::now);
    if (runners_ == 0 && !ready_.empty()) {  // The system would give no thread.
      step(*ready_.front(), lock, &event);
    } else if (!has_spun) {
      has_spun = true;
      lock.unlock();
      spin_briefly(event);
      lock.lock();
    } else {
      event.awaited_ = true;
      concluded_.wait(lock);
    }
  }
  rouse(Haste::now);
}

/// Runs the next commands of a ready queue. A waiter names its `goal`, and a runner has none.
void Scheduler::step(Queue& queue, Lock& lock, const Event* goal) {
  const bool is_runner = goal == nullptr;
  Callbacks due;
  take_batch(queue, goal, due);
  occupied_ += is_runner;
  rouse(Haste::now);
  const cl_int earlier_fault = queue.out_of_order() ? CL_SUCCESS : queue.fault_;
  lock.unlock();

  call(due);
  const cl_int fault = queue.execute(earlier_fault);

  lock.lock();
  if (fault != CL_SUCCESS) queue.fault_ = fault;
  bool awaited = false;
  for (Event* event : queue.flight_) {
    awaited |= event->awaited_;
    conclude(*event, due);
  }
  // The events may be all that keeps the queue alive, so their list is taken out of it.
  Event* done = nullptr;
  for (Event* event : queue.flight_) event->older_ = std::exchange(done, event);
  queue.flight_.clear();
  move(queue, Queue::State::idle);
  list_if_ready(queue);
  const bool calls_back = !due.empty();
  if (calls_back) rouse(Haste::now);  // A callback may take any time at all.
  if (!calls_back) occupied_ -= is_runner;
  lock.unlock();

  call(due);
  while (done) std::exchange(done, done->older_)->drop_ref();
  if (awaited) concluded_.notify_all();

  lock.lock();
  if (calls_back) occupied_ -= is_runner;
}

void Scheduler::take_batch(Queue& queue, const Event* goal, Callbacks& due) {
  move(queue, Queue::State::running);
  const size_t most = queue.line_.front()->timed_ ? 1 : queue.stream_->batch_size();
  Event* event = nullptr;
  do {
    event = queue.line_.front();
    queue.flight_.push_back(event);
    queue.line_.pop_front();
    if (event->outcome_ == CL_COMPLETE) advance(*event, CL_RUNNING, due);
  } while (event != goal && !event->awaited_ && queue.flight_.size() < most && !queue.line_.empty() &&
           queue.line_.front()->blockers_ == 0);
}

void Scheduler::advance(Event& event, cl_int status, Callbacks& due) {
  event.status_.store(status, std::memory_order_release);
  if (event.callbacks_.empty()) return;
  const auto reached = [status](const Event::Callback& callback) { return callback.status >= status; };
  for (Event::Callback& callback : event.callbacks_) {
    if (reached(callback)) due.push_back({status < 0 ? status : callback.status, std::move(callback.call)});
  }
  std::erase_if(event.callbacks_, reached);
}

void Scheduler::conclude(Event& event, Callbacks& due) {
  if (Queue* queue = event.queue()) {
    if (event.older_) event.older_->newer_ = event.newer_;
    (event.newer_ ? event.newer_->older_ : queue->newest_) = event.older_;
    if (queue->barrier_ == &event) queue->barrier_ = nullptr;
  }
  advance(event, event.outcome_, due);
  for (const auto [dependent, shares_fate] : std::exchange(event.dependents_, {})) {
    if (event.outcome_ < 0 && shares_fate) dependent->outcome_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (--dependent->blockers_ > 0) continue;
    dependent->in_line_ ? list_if_ready(*dependent->queue_) : join_line(*dependent);
  }
}

void Scheduler::call(Callbacks& due) {
  for (const Event::Callback& callback : due) callback.call(callback.status);
  due.clear();
}

/// No other thread follows a fork. What they were running fails in the child, and the rest goes on.
void Scheduler::restart_in_child() {
  std::construct_at(&wanted_);
  std::construct_at(&concluded_);
  runners_ = occupied_ = napping_ = 0;
  while (!running_.empty()) {
    Queue* queue = running_.back();
    for (; !queue->flight_.empty(); queue->flight_.pop_back()) {
      Event* event = queue->flight_.back();
      std::construct_at(&event->command_);  // It may be half destroyed.
      event->outcome_ = CL_OUT_OF_RESOURCES;
      queue->line_.push_front(event);
    }
    move(*queue, Queue::State::idle);
    list_if_ready(*queue);
  }
  mutex_.unlock();
}

}  // namespace cruller
