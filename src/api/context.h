#pragma once

#include <map>

#include "api/platform.h"
#include "api/properties.h"

namespace cruller::api {

class GlThreads;

class Context : public Counted, public _cl_context {
 public:
  using Notify = void (*)(const char* reason, const void*, size_t, void* user_data);

  Context(const cl_context_properties* properties, std::vector<ClDevice*> devices, Notify notify, void* user_data);
  ~Context() override;

  std::span<ClDevice* const> devices() const { return devices_; }
  /// Throws CL_INVALID_DEVICE unless it is one of this context's.
  ClDevice& device(cl_device_id handle) const;
  /// The same, but a sub-device of one of them will do too.
  ClDevice& device_or_part(cl_device_id handle) const;
  /// As `device`, for a list, which may be empty.
  std::vector<ClDevice*> checked_devices(cl_uint count, const cl_device_id* handles) const;
  template <class Predicate>
  bool any_device(const Predicate& predicate) const {
    return std::ranges::any_of(devices_, [&](const ClDevice* device) { return predicate(*device); });
  }
  bool any_device_has(std::string_view feature) const {
    return any_device([&](const ClDevice& device) { return device.has(feature); });
  }
  /// A limit of the most able device.
  template <class T>
  T most(T DeviceLimits::* limit) const {
    T value{};
    for (const ClDevice* device : devices_) value = std::max(value, device->limits().*limit);
    return value;
  }

  const Properties<cl_context_properties>& properties() const { return properties_; }
  GlThreads& gl() const { return *gl_; }
  void report(const std::string& reason) const;
  Answer query(cl_context_info name) const;

  /// Throws `code` unless some device takes an object of this size.
  void check_allocation(size_t size, cl_int code) const;
  /// Where the host's side of a memory object must lie for all the devices to reach it.
  Placement placement() const;

  void* allocate_shared(size_t size, size_t alignment);
  void free_shared(void* address);
  /// Where an address lies in shared virtual memory, its very end included. With no memory, it lies in none.
  Place find_shared(const void* address) const;

  Farewells farewells;
  std::mutex default_queues_mutex;
  std::map<const ClDevice*, ClQueue*> default_queues;  ///< Those on the device. A queue takes itself out when it ends.

 private:
  Properties<cl_context_properties> properties_;
  std::vector<ClDevice*> devices_;
  std::vector<Ref<ClDevice>> held_devices_{devices_.begin(), devices_.end()};
  std::unique_ptr<GlThreads> gl_;
  Notify notify_;
  void* user_data_;
  mutable std::mutex shared_mutex_;
  std::map<uintptr_t, Ref<Memory>> shared_;
};

}  // namespace cruller::api
