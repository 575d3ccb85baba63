#include "api/handle.h"

#include <pthread.h>

#include <array>
#include <unordered_set>

#include "api/context.h"
#include "common/settings.h"

namespace cruller::api {
namespace {

uint64_t scatter(const Handle* handle) { return reinterpret_cast<uintptr_t>(handle) * 0x9e3779b97f4a7c15; }

/// The list of live handles is in parts, so that threads seldom meet.
struct alignas(64) Shard {
  std::mutex mutex;
  std::unordered_set<const Handle*> handles;
  /// Some of `handles`, which a check can find with no lock. Only a thread that has the lock changes them.
  std::array<std::atomic<const Handle*>, 16> checked{};

  std::atomic<const Handle*>& place_of(const Handle* handle) { return checked[scatter(handle) >> 56 & 15]; }
};
using Shards = std::array<Shard, 16>;

Shards& shards() {
  static Shards& all = *[] {
    const auto unlock = [] {
      for (Shard& shard : shards()) shard.mutex.unlock();
    };
    pthread_atfork(
        [] {
          for (Shard& shard : shards()) shard.mutex.lock();
        },
        unlock, unlock);
    return new Shards;
  }();
  return all;
}

Shard& shard_of(const Handle* handle) { return shards()[scatter(handle) >> 60]; }

}  // namespace

Handle::Handle(const HandleKind& kind, Context* context) : dispatch_(dispatch_table()), kind_(kind), context_(context) {
  Shard& shard = shard_of(this);
  const std::lock_guard lock(shard.mutex);
  shard.handles.insert(this);
}

Handle::~Handle() {
  Shard& shard = shard_of(this);
  const std::lock_guard lock(shard.mutex);
  shard.handles.erase(this);
  shard.place_of(this).store(nullptr, std::memory_order_release);
}

void Handle::retain(const Counted& object) {
  object.add_ref();
  host_references_.fetch_add(1, std::memory_order_relaxed);
}

void Handle::release(const Counted& object) {
  cl_uint count = host_references();
  do {
    require(count > 0, kind_.invalid, "the ", kind_.name, " has been released already");
  } while (!host_references_.compare_exchange_weak(count, count - 1, std::memory_order_relaxed));
  object.drop_ref();
}

bool Handle::is_live(const Handle* handle, const HandleKind& kind) {
  Shard& shard = shard_of(handle);
  if (handle && shard.place_of(handle).load(std::memory_order_acquire) == handle) return &handle->kind_ == &kind;
  const std::lock_guard lock(shard.mutex);
  if (!shard.handles.contains(handle)) return false;
  shard.place_of(handle).store(handle, std::memory_order_release);
  return &handle->kind_ == &kind;
}

Ref<Context> Handle::context_of(const Handle* handle) {
  Shard& shard = shard_of(handle);
  const std::lock_guard lock(shard.mutex);
  if (!shard.handles.contains(handle)) return {};
  if (&handle->kind_ != &_cl_context::kind) return handle->context_;
  // One that the host no longer holds may be running its destructor's callbacks.
  return handle->host_references() > 0 ? static_cast<Context*>(const_cast<Handle*>(handle)) : nullptr;
}

std::vector<const HandleKind*> Handle::unreleased() {
  std::vector<const HandleKind*> kinds;
  for (Shard& shard : shards()) {
    const std::lock_guard lock(shard.mutex);
    for (const Handle* handle : shard.handles) {
      if (handle->host_references() > 0) kinds.push_back(&handle->kind_);
    }
  }
  return kinds;
}

cl_int report_failure(const Handle* subject, const char* call) noexcept {
  const Failure failure = current_failure();
  try {
    const std::string line = concat(call, ": ", failure.reason, " (error ", failure.code, ")");
    if (const Ref<Context> context = Handle::context_of(subject)) {
      context->report(line);
    } else {
      log_line("api", line);
    }
  } catch (const std::bad_alloc&) {
    return failure.code;
  }
  return failure.code;
}

}  // namespace cruller::api
