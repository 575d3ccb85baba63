#include "api/platform.h"

#include <algorithm>

#include "api/device_search.h"
#include "common/settings.h"
#include "common/text.h"
#include "runtime/system.h"

extern "C" [[gnu::weak]] char cruller_cpu_stands_in;  // Defined by a host that includes CL/cl_intel.h.

namespace cruller::api {
namespace {

constinit std::atomic<bool> loaded_as_icd = false;

/// Whether a host that asks for a GPU, where there is none, is better served by the CPU than by an error. Behind the
/// ICD loader it never is, since another platform may have a GPU.
bool cpu_stands_in() { return !loaded_as_icd && (&cruller_cpu_stands_in || !setting(Setting::device).empty()); }

/// Null stands for the only platform there is.
Platform& checked_platform(cl_platform_id platform) { return platform ? checked(platform) : Platform::get(); }

/// Those that every device has.
std::vector<cl_name_version> shared_extensions(const std::deque<ClDevice>& devices) {
  if (devices.empty()) return {name_version("cl_khr_icd", CL_MAKE_VERSION(1, 0, 0))};
  std::vector<cl_name_version> shared = devices.front().extensions();
  for (const ClDevice& device : devices) {
    const std::vector<cl_name_version> own = device.extensions();
    std::erase_if(shared, [&](const cl_name_version& one) {
      return std::ranges::none_of(own, [&](const auto& other) { return std::strcmp(one.name, other.name) == 0; });
    });
  }
  return shared;
}

}  // namespace

cl_name_version name_version(std::string_view name, cl_version version) {
  cl_name_version entry{version, {}};
  name.copy(entry.name, sizeof entry.name - 1);
  return entry;
}

std::string joined_names(std::span<const cl_name_version> list, char separator) {
  return join(list, {&separator, 1}, [](const cl_name_version& entry) { return entry.name; });
}

Platform& Platform::get() {
  static Platform& platform = *new Platform;
  return platform;
}

void Platform::find_devices() {
  std::call_once(searched_, [this] {
    DeviceSearch search = search_devices();
    for (auto& device : search.devices) devices_.emplace_back(std::move(device));
    absence_ = join(search.notes, "\n");
  });
}

std::vector<ClDevice*> Platform::available_devices() {
  find_devices();
  std::vector<ClDevice*> available;
  for (ClDevice& device : devices_) {
    if (device.device().is_available()) available.push_back(&device);
  }
  if (!with_cpu || devices_.empty() || !available.empty()) return available;
  std::call_once(replaced_, [this] { replacement_.emplace(open_cpu()); });
  return {&*replacement_};
}

std::vector<ClDevice*> Platform::devices(cl_device_type type) {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                   CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require((type & known) != 0, CL_INVALID_DEVICE_TYPE, type, " is not a type of device");
  const std::vector<ClDevice*> available = available_devices();
  std::vector<ClDevice*> found;
  for (ClDevice* device : available) {
    const bool is_default = device == available.front() && (type & CL_DEVICE_TYPE_DEFAULT);
    if (is_default || (type & device->limits().type)) found.push_back(device);
  }
  if (found.empty() && type == CL_DEVICE_TYPE_GPU && !available.empty() && cpu_stands_in()) found = {available.front()};
  require(!found.empty(), CL_DEVICE_NOT_FOUND, "there is no device of type ", type, absence_.empty() ? "" : ": ",
          absence_);
  return found;
}

Answer Platform::query(cl_platform_info name) {
  switch (name) {
    case CL_PLATFORM_PROFILE: return "FULL_PROFILE";
    case CL_PLATFORM_VERSION: return opencl_version_text;
    case CL_PLATFORM_NUMERIC_VERSION: return cl_version{CL_MAKE_VERSION(3, 0, 0)};
    case CL_PLATFORM_NAME: return "Cruller";
    case CL_PLATFORM_VENDOR: return "The Cruller project";
    case CL_PLATFORM_ICD_SUFFIX_KHR: return "CRULLER";
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return cl_ulong{1};
    case CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR: return cl_uint{CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR};
    case CL_PLATFORM_EXTENSIONS: find_devices(); return joined_names(shared_extensions(devices_), ' ');
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: find_devices(); return shared_extensions(devices_);
    default: unknown_query(name);
  }
}

void deliver_devices(std::span<ClDevice* const> found, cl_uint room, cl_device_id* devices, cl_uint* count) {
  require(devices ? room > 0 : count != nullptr, CL_INVALID_VALUE, "there is nowhere to put the devices");
  if (devices) std::copy_n(found.begin(), std::min<size_t>(room, found.size()), devices);
  if (count) *count = found.size();
}

extern "C" {

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return guarded(nullptr, [&] {
    require(platforms ? room > 0 : count != nullptr, CL_INVALID_VALUE, "there is nowhere to put the platforms");
    if (platforms) *platforms = &Platform::get();
    if (count) *count = 1;
  });
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  loaded_as_icd = true;
  return clGetPlatformIDs(room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* out, size_t* size) {
  return guarded(nullptr, [&] { checked_platform(platform).query(name).deliver(room, out, size); });
}

void* clGetExtensionFunctionAddress(const char* name) { return name ? find_extension_function(name) : nullptr; }

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return Handle::is_live(platform, _cl_platform_id::kind) ? clGetExtensionFunctionAddress(name) : nullptr;
}

// The compiler is another process, which ends by itself.
cl_int clUnloadCompiler() { return CL_SUCCESS; }
cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return guarded(nullptr, [&] { checked(platform); });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  return guarded(nullptr, [&] {
    if (count) *count = 0;
    deliver_devices(checked_platform(platform).devices(type), room, devices, count);
  });
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* out, size_t* size) {
  return guarded(nullptr, [&] { checked(device).query(name).deliver(room, out, size); });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* host_time) {
  return guarded(nullptr, [&] {
    checked(device);
    require(host_time, CL_INVALID_VALUE, "there is nowhere to put the time");
    *host_time = now_ns();
  });
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* device_time, cl_ulong* host_time) {
  return guarded(nullptr, [&] {
    checked(device);
    require(device_time && host_time, CL_INVALID_VALUE, "there is nowhere to put the times");
    *device_time = *host_time = now_ns();
  });
}

}  // extern "C"
}  // namespace cruller::api
