// Parts of the CPU device. Each has threads of its own, as many as its compute units, which are tied to no processor.
#include "api/platform.h"

namespace cruller::api {
namespace {

using PartitionWords = std::vector<cl_device_partition_property>;

/// The compute units of each part. `words` gets the list as the host gave it.
std::vector<size_t> checked_partition(const ClDevice& device, const cl_device_partition_property* list,
                                      PartitionWords& words) {
  const size_t most = device.most_parts();
  require(most > 0, CL_INVALID_VALUE, "only a CPU device of several compute units can be partitioned");
  require(list && (*list == CL_DEVICE_PARTITION_EQUALLY || *list == CL_DEVICE_PARTITION_BY_COUNTS), CL_INVALID_VALUE,
          "a device is partitioned equally, or by counts");
  if (*list == CL_DEVICE_PARTITION_EQUALLY) {
    require(list[1] > 0 && list[2] == 0, CL_INVALID_VALUE, "an equal partition takes one count, above 0");
    require(size_t(list[1]) <= most, CL_DEVICE_PARTITION_FAILED, "the device has only ", most, " compute units");
    words.assign(list, list + 3);
    return std::vector<size_t>(most / list[1], list[1]);
  }
  std::vector<size_t> counts;
  size_t total = 0;
  for (const auto* count = list + 1; *count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; ++count) {
    total = saturating_add(total, counts.emplace_back(*count));
    require(total <= most, CL_INVALID_DEVICE_PARTITION_COUNT, "the counts must be positive, and add up to at most ",
            most);
  }
  require(!counts.empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "the list has no count");
  words.assign(list, list + counts.size() + 2);
  words.push_back(0);
  return counts;
}

}  // namespace

ClDevice::ClDevice(ClDevice& parent, unsigned first, unsigned units, PartitionWords partition)
    : device_(parent.device().make_part(first, units)), parent_(&parent), partition_(std::move(partition)) {}

cl_uint ClDevice::most_parts() const {
  return limits().type == CL_DEVICE_TYPE_CPU && description().compute_units > 1 ? description().compute_units : 0;
}

extern "C" {

cl_int clCreateSubDevices(cl_device_id handle, const cl_device_partition_property* list, cl_uint room,
                          cl_device_id* parts, cl_uint* count) {
  return guarded(nullptr, [&] {
    ClDevice& device = checked(handle);
    PartitionWords words;
    const std::vector<size_t> sizes = checked_partition(device, list, words);
    require(!parts || room >= sizes.size(), CL_INVALID_VALUE, "there are ", sizes.size(), " parts, and room for ",
            room);
    for (size_t i = 0, first = 0; parts && i < sizes.size(); first += sizes[i++])
      parts[i] = hand_over(make_ref<ClDevice>(device, first, sizes[i], words));
    if (count) *count = sizes.size();
  });
}

cl_int clRetainDevice(cl_device_id handle) {
  return guarded(nullptr, [&] {
    if (ClDevice& device = checked(handle); device.parent()) device.retain(device);
  });
}

cl_int clReleaseDevice(cl_device_id handle) {
  return guarded(nullptr, [&] {
    if (ClDevice& device = checked(handle); device.parent()) device.release(device);
  });
}

// cl_ext_device_fission is not offered, but libOpenCL has its calls, and so a host may link them.
cl_int clCreateSubDevicesEXT(cl_device_id device, const cl_device_partition_property_ext* list, cl_uint room,
                             cl_device_id* parts, cl_uint* count) {
  const bool is_equal = list && *list == CL_DEVICE_PARTITION_EQUALLY_EXT;
  if (!is_equal && (!list || *list != CL_DEVICE_PARTITION_BY_COUNTS_EXT))
    return clCreateSubDevices(device, nullptr, room, parts, count);
  PartitionWords words{is_equal ? CL_DEVICE_PARTITION_EQUALLY : CL_DEVICE_PARTITION_BY_COUNTS};
  while (*++list != 0) words.push_back(static_cast<cl_device_partition_property>(*list));
  words.insert(words.end(), {0, 0});
  return clCreateSubDevices(device, words.data(), room, parts, count);
}
cl_int clRetainDeviceEXT(cl_device_id device) { return clRetainDevice(device); }
cl_int clReleaseDeviceEXT(cl_device_id device) { return clReleaseDevice(device); }

}  // extern "C"
}  // namespace cruller::api
