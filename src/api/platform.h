#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "api/answer.h"
#include "runtime/device.h"

namespace cruller::api {

class ClDevice : public Counted, public _cl_device_id {
 public:
  /// A root device, which lives as long as the process.
  explicit ClDevice(std::unique_ptr<Device> device) : device_(std::move(device)) { add_ref(); }
  ClDevice(ClDevice& parent, unsigned first, unsigned units, std::vector<cl_device_partition_property> partition);

  ClDevice* parent() const { return parent_.get(); }
  bool is_within(const ClDevice& other) const { return this == &other || (parent_ && parent_->is_within(other)); }
  /// How many sub-devices it can have at most.
  cl_uint most_parts() const;

  Device& device() const { return *device_; }
  const DeviceLimits& limits() const { return device_->limits(); }
  bool has(std::string_view extension_or_feature) const { return device_->target().has(extension_or_feature); }
  const DeviceDescription& description() const {
    std::call_once(described_, [this] { description_ = device_->describe(); });
    return description_;
  }
  std::vector<cl_name_version> extensions() const;
  Answer query(cl_device_info name) const;

 private:
  std::unique_ptr<Device> device_;
  Ref<ClDevice> parent_;
  std::vector<cl_device_partition_property> partition_{0};
  mutable std::once_flag described_;
  mutable DeviceDescription description_;
};

class Platform : public _cl_platform_id {
 public:
  static Platform& get();

  /// Looks for them on the first call. Throws if there is none of this type.
  std::vector<ClDevice*> devices(cl_device_type type);
  Answer query(cl_platform_info name);

 private:
  void find_devices();
  /// If that leaves none, the CPU device takes their place.
  std::vector<ClDevice*> available_devices();

  std::once_flag searched_;
  std::deque<ClDevice> devices_;
  std::once_flag replaced_;
  std::optional<ClDevice> replacement_;
  std::string absence_;  ///< Why there are none.
};

inline constexpr cl_uint max_pipe_packet_size = 1024;
inline constexpr const char* opencl_version_text = "OpenCL 3.0 Cruller " CRULLER_VERSION;

cl_name_version name_version(std::string_view name, cl_version version);
std::string joined_names(std::span<const cl_name_version> list, char separator);

/// Fills in the outputs of clGetDeviceIDs and its kin.
void deliver_devices(std::span<ClDevice* const> found, cl_uint room, cl_device_id* devices, cl_uint* count);

}  // namespace cruller::api
