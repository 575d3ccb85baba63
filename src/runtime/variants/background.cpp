#include "runtime/variants/background.h"

#include <pthread.h>

#include <deque>
#include <memory>

#include "runtime/system.h"

namespace cruller::variants {
namespace {

struct Background {
  std::mutex mutex;
  std::deque<std::function<void()>> jobs;
  bool has_thread = false;
};

Background& background() {
  // Never destroyed: the thread may outlive main.
  static Background& state = *[] {
    pthread_atfork([] { background().mutex.lock(); }, [] { background().mutex.unlock(); },
                   [] {
                     std::construct_at(&background().jobs);  // Destroying them would call into devices.
                     background().has_thread = false;
                     background().mutex.unlock();
                   });
    return new Background;
  }();
  return state;
}

std::function<void()> take_job(Background& state) {
  const std::lock_guard lock(state.mutex);
  state.has_thread = !state.jobs.empty();
  if (!state.has_thread) return nullptr;
  std::function<void()> job = std::move(state.jobs.front());
  state.jobs.pop_front();
  return job;
}

void* do_jobs(void*) {
  while (const std::function<void()> job = take_job(background())) {
    try {
      job();
    } catch (const std::bad_alloc&) {
      continue;  // That costs a variant.
    }
  }
  return nullptr;
}

}  // namespace

std::mutex& variants_mutex() { return background().mutex; }

void do_in_background(std::function<void()> job) {
  Background& state = background();
  const std::lock_guard lock(state.mutex);
  state.jobs.push_back(std::move(job));
  if (!state.has_thread) state.has_thread = start_thread("cruller-variant", do_jobs, nullptr);
}

}  // namespace cruller::variants
