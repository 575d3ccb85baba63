#include "api/background_builds.h"

#include <pthread.h>
#include <semaphore.h>

#include <algorithm>
#include <memory>

#include "runtime/system.h"

namespace cruller::api {
namespace {

struct BackgroundBuild {
  std::function<void()> build;
  std::function<void()> notify;
};

constinit sem_t build_places{};

void open_build_places() { sem_init(&build_places, 0, std::max(usable_processors(), 2U)); }

void* run_background_build(void* argument) {
  const std::unique_ptr<BackgroundBuild> job(static_cast<BackgroundBuild*>(argument));
  while (sem_wait(&build_places) != 0) {
  }
  job->build();
  sem_post(&build_places);
  job->notify();
  return nullptr;
}

}  // namespace

void build_in_background(std::function<void()> build, std::function<void()> notify) {
  [[maybe_unused]] static const int opened = (open_build_places(), pthread_atfork(nullptr, nullptr, open_build_places));
  auto* job = new BackgroundBuild{std::move(build), std::move(notify)};
  if (!start_thread("cruller-build", run_background_build, job)) run_background_build(job);
}

}  // namespace cruller::api
