// What all the objects that a host holds have in common, and how an entry point checks and reports.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/opencl.h"
#include "runtime/ref.h"

namespace cruller::api {

class Accelerator;
class ClDevice;
class ClEvent;
class ClQueue;
class CommandBuffer;
class Context;
class Kernel;
class MemObject;
class Platform;
class Program;
class RecordedLaunch;
class Sampler;

struct HandleKind {
  const char* name;
  cl_int invalid;  ///< The code for a handle that should be of this kind and is not.
};

/// What the host's pointers point to. Live handles are listed, so a stale or wild pointer is never followed. A handle
/// stays valid while anything uses its object, even after the host's last release.
class Handle {
 public:
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  Context& context() const { return *context_; }
  cl_uint host_references() const { return host_references_.load(std::memory_order_relaxed); }
  void retain(const Counted& object);
  void release(const Counted& object);

  static bool is_live(const Handle* handle, const HandleKind& kind);
  /// The context of a live handle, or null.
  static Ref<Context> context_of(const Handle* handle);
  /// The kinds of all objects that the host has not released.
  static std::vector<const HandleKind*> unreleased();

 protected:
  Handle(const HandleKind& kind, Context* context);
  ~Handle();

 private:
  [[maybe_unused]] const void* dispatch_;  // The ICD loader looks for its table first.
  const HandleKind& kind_;
  std::atomic<cl_uint> host_references_ = 0;
  Ref<Context> context_;
};

template <class Derived, class Self>
struct HandleOf : Handle {
  using Object = Derived;
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): the objects inherit it through their handles.
  explicit HandleOf(Context* context = nullptr) : Handle(Self::kind, context) {}
};

}  // namespace cruller::api

#define CRULLER_HANDLE(type, Class, name, invalid)                  \
  struct type : cruller::api::HandleOf<cruller::api::Class, type> { \
    static constexpr cruller::api::HandleKind kind{name, invalid};  \
    using HandleOf::HandleOf;                                       \
  }
CRULLER_HANDLE(_cl_platform_id, Platform, "platform", CL_INVALID_PLATFORM);
CRULLER_HANDLE(_cl_device_id, ClDevice, "device", CL_INVALID_DEVICE);
CRULLER_HANDLE(_cl_context, Context, "context", CL_INVALID_CONTEXT);
CRULLER_HANDLE(_cl_command_queue, ClQueue, "command queue", CL_INVALID_COMMAND_QUEUE);
CRULLER_HANDLE(_cl_mem, MemObject, "memory object", CL_INVALID_MEM_OBJECT);
CRULLER_HANDLE(_cl_program, Program, "program", CL_INVALID_PROGRAM);
CRULLER_HANDLE(_cl_kernel, Kernel, "kernel", CL_INVALID_KERNEL);
CRULLER_HANDLE(_cl_event, ClEvent, "event", CL_INVALID_EVENT);
CRULLER_HANDLE(_cl_sampler, Sampler, "sampler", CL_INVALID_SAMPLER);
CRULLER_HANDLE(_cl_accelerator_intel, Accelerator, "accelerator", CL_INVALID_ACCELERATOR_INTEL);
CRULLER_HANDLE(_cl_command_buffer_khr, CommandBuffer, "command buffer", CL_INVALID_COMMAND_BUFFER_KHR);
CRULLER_HANDLE(_cl_mutable_command_khr, RecordedLaunch, "mutable command", CL_INVALID_MUTABLE_COMMAND_KHR);
#undef CRULLER_HANDLE

namespace cruller::api {

const void* dispatch_table();
/// An extension's entry point, or null.
void* find_extension_function(std::string_view name);

template <class T>
typename T::Object& checked(T* handle, cl_int code = T::kind.invalid) {
  require(Handle::is_live(handle, T::kind), code, "not a valid ", T::kind.name);
  return static_cast<typename T::Object&>(*handle);
}

/// The same, for an object that must belong to `context`.
template <class T>
typename T::Object& checked_in(const Context& context, T* handle, cl_int code = T::kind.invalid) {
  auto& object = checked(handle, code);
  require(&object.context() == &context, CL_INVALID_CONTEXT, "the ", T::kind.name, " belongs to another context");
  return object;
}

/// A count and a pointer that must be both given or both absent.
template <class T>
std::span<T> checked_list(size_t count, T* items, const char* what, cl_int code = CL_INVALID_VALUE) {
  require((count == 0) == (items == nullptr), code, "the list of ", what, count ? " is null" : " has a count of 0");
  return {items, count};
}

/// Gives the host its first reference.
template <class T>
T* hand_over(const Ref<T>& object) {
  object->retain(*object);
  return object.get();
}

/// Turns the exception being handled into a code, and tells the reason to the log and to the context of `subject`.
cl_int report_failure(const Handle* subject, const char* call) noexcept;

template <class Body>
cl_int guarded(const Handle* subject, const Body& body, const char* call = __builtin_FUNCTION()) {
  try {
    body();
    return CL_SUCCESS;
  } catch (const std::exception&) {
    return report_failure(subject, call);
  }
}

/// For an entry point that returns a pointer. A new object goes to the host.
template <class Body>
auto returning(const Handle* subject, cl_int* code, const Body& body, const char* call = __builtin_FUNCTION()) {
  const auto make = [&] {
    if constexpr (std::is_pointer_v<decltype(body())>) {
      return body();
    } else {
      return hand_over(body());
    }
  };
  decltype(make()) result = nullptr;
  const cl_int status = guarded(subject, [&] { result = make(); }, call);
  if (code) *code = status;
  return result;
}

template <class T>
cl_int retain(T* handle, const char* call = __builtin_FUNCTION()) {
  return guarded(
      handle,
      [&] {
        auto& object = checked(handle);
        object.retain(object);
      },
      call);
}

template <class T>
cl_int release(T* handle, const char* call = __builtin_FUNCTION()) {
  return guarded(
      handle,
      [&] {
        auto& object = checked(handle);
        object.release(object);
      },
      call);
}

/// The host's callbacks for an object's end, which run newest first.
class Farewells {
 public:
  template <class T>
  void add(void (*callback)(T*, void*), T* handle, void* user_data) {
    require(callback, CL_INVALID_VALUE, "the callback is null");
    const std::lock_guard lock(mutex_);
    calls_.emplace_back([=] { callback(handle, user_data); });
  }
  void run() {
    for (; !calls_.empty(); calls_.pop_back()) calls_.back()();
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> calls_;
};

}  // namespace cruller::api
