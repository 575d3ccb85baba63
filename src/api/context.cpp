#include "api/context.h"

#include "api/gl/gl_threads.h"
#include "api/va_surface.h"
#include "common/settings.h"

namespace cruller::api {

Context::Context(const cl_context_properties* properties, std::vector<ClDevice*> devices, Notify notify,
                 void* user_data)
    : properties_(properties, CL_INVALID_PROPERTY),
      devices_(std::move(devices)),
      notify_(notify),
      user_data_(user_data) {
  properties_.allow_only(
      {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC, CL_CONTEXT_VA_API_DISPLAY_INTEL, CL_GL_CONTEXT_KHR,
       CL_EGL_DISPLAY_KHR, CL_GLX_DISPLAY_KHR, CL_WGL_HDC_KHR, CL_CGL_SHAREGROUP_KHR},
      CL_INVALID_PROPERTY);
  auto* display = reinterpret_cast<void*>(properties_.get(CL_CONTEXT_VA_API_DISPLAY_INTEL, 0));
  require(!display || is_va_display(display), CL_INVALID_VA_API_MEDIA_ADAPTER_INTEL,
          "not a VA display, or libva.so.2 is missing");
  if (const auto* platform = properties_.find(CL_CONTEXT_PLATFORM))
    checked(reinterpret_cast<cl_platform_id>(*platform));
  const auto user_sync = properties_.get(CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE);
  require(user_sync == CL_FALSE || user_sync == CL_TRUE, CL_INVALID_PROPERTY,
          "CL_CONTEXT_INTEROP_USER_SYNC is no cl_bool");
  require(notify || !user_data, CL_INVALID_VALUE, "there is user data but no callback");
  gl_ = std::make_unique<GlThreads>(properties_);
}

Context::~Context() { farewells.run(); }

ClDevice& Context::device(cl_device_id handle) const {
  ClDevice& device = checked(handle);
  require(std::ranges::count(devices_, &device) > 0, CL_INVALID_DEVICE, "the device is not in the context");
  return device;
}

ClDevice& Context::device_or_part(cl_device_id handle) const {
  ClDevice& part = checked(handle);
  return any_device([&](const ClDevice& whole) { return part.is_within(whole); }) ? part : device(handle);
}

std::vector<ClDevice*> Context::checked_devices(cl_uint count, const cl_device_id* handles) const {
  std::vector<ClDevice*> list;
  for (cl_device_id handle : checked_list(count, handles, "devices")) list.push_back(&device(handle));
  return list;
}

void Context::report(const std::string& reason) const {
  log_line("api", reason);
  if (notify_) notify_(reason.c_str(), nullptr, 0, user_data_);
}

Answer Context::query(cl_context_info name) const {
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return host_references();
    case CL_CONTEXT_NUM_DEVICES: return static_cast<cl_uint>(devices_.size());
    case CL_CONTEXT_DEVICES: return std::vector<cl_device_id>(devices_.begin(), devices_.end());
    case CL_CONTEXT_PROPERTIES: return properties_.words();
    default: unknown_query(name);
  }
}

void Context::check_allocation(size_t size, cl_int code) const {
  const uint64_t limit = most(&DeviceLimits::max_allocation);
  require(size > 0 && size <= limit, code, "the size is ", size, " bytes, and must be from 1 to ", limit);
}

Placement Context::placement() const {
  const bool gpu = any_device([](const ClDevice& device) { return device.limits().type != CL_DEVICE_TYPE_CPU; });
  return gpu ? Placement::own_pages : Placement::anywhere;
}

void* Context::allocate_shared(size_t size, size_t alignment) {
  const Placement placement = most(&DeviceLimits::low_addresses) ? Placement::low_pages
                              : alignment > host_alignment       ? Placement::own_pages
                                                                 : Placement::anywhere;
  const auto memory = make_ref<Memory>(allocate_host_memory(size, placement), size,
                                       Storage::Traits{.padded = placement != Placement::anywhere, .shared = true});
  const std::lock_guard lock(shared_mutex_);
  shared_.emplace(reinterpret_cast<uintptr_t>(memory->host_address()), memory);
  return memory->host_address();
}

void Context::free_shared(void* address) {
  const std::lock_guard lock(shared_mutex_);
  const bool known = shared_.erase(reinterpret_cast<uintptr_t>(address)) > 0;
  require(known || !address, CL_INVALID_VALUE, "the pointer did not come from clSVMAlloc in this context");
}

Place Context::find_shared(const void* address) const {
  const auto at = reinterpret_cast<uintptr_t>(address);
  const std::lock_guard lock(shared_mutex_);
  if (auto entry = shared_.upper_bound(at); entry != shared_.begin()) {
    const auto& [start, memory] = *--entry;
    if (at - start <= memory->size()) return {memory, at - start};
  }
  return {nullptr, at};
}

extern "C" {

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* handles,
                           Context::Notify notify, void* user_data, cl_int* code) {
  return returning(nullptr, code, [&] {
    require(count > 0 && handles, CL_INVALID_VALUE, "a context needs a device");
    std::vector<ClDevice*> devices;
    for (cl_device_id handle : std::span(handles, count)) {
      if (std::ranges::count(devices, &checked(handle)) == 0) devices.push_back(&checked(handle));
    }
    return make_ref<Context>(properties, std::move(devices), notify, user_data);
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type, Context::Notify notify,
                                   void* user_data, cl_int* code) {
  return returning(nullptr, code,
                   [&] { return make_ref<Context>(properties, Platform::get().devices(type), notify, user_data); });
}

cl_int clRetainContext(cl_context context) { return retain(context); }
cl_int clReleaseContext(cl_context context) { return release(context); }

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t room, void* out, size_t* size) {
  return guarded(context, [&] { checked(context).query(name).deliver(room, out, size); });
}

cl_int clSetContextDestructorCallback(cl_context context, void (*callback)(cl_context, void*), void* user_data) {
  return guarded(context, [&] { checked(context).farewells.add(callback, context, user_data); });
}

}  // extern "C"
}  // namespace cruller::api
