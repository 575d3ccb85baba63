#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/device.h"

namespace cruller::api {

/// A build may leave a device out. `if constexpr` on these keeps its functions out of the link.
inline constexpr bool with_cpu = CRULLER_WITH_CPU;
inline constexpr bool with_gen = CRULLER_WITH_GEN;
inline constexpr bool with_cuda = CRULLER_WITH_CUDA;
inline constexpr std::string_view left_out = "this build of Cruller leaves the device out";

struct DeviceSearch {
  std::vector<std::unique_ptr<Device>> devices;  ///< The default comes first.
  std::vector<std::string> notes;                ///< Why each device that was asked for is missing.
};

/// Opens the GPUs of this machine that Cruller drives, and keeps those for which `admit` throws no Error.
DeviceSearch search_gpus(const std::function<void(Device&)>& admit);

/// Opens the devices that CRULLER_DEVICE names. If that is `gen` and no GPU will do, the CPU stands in.
DeviceSearch search_devices();

/// Throws Error if this build has none.
std::unique_ptr<Device> open_cpu();

inline constexpr int render_node_count = 8;
inline std::string render_node_path(int index) { return concat("/dev/dri/renderD", 128 + index); }

}  // namespace cruller::api
