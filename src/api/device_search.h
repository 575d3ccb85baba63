#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/device.h"

namespace cruller::api {

struct DeviceSearch {
  std::vector<std::unique_ptr<Device>> devices;  ///< The default comes first.
  std::vector<std::string> notes;                ///< Why each device that was asked for is missing.
};

/// Opens the devices that CRULLER_DEVICE names.
DeviceSearch search_devices();

}  // namespace cruller::api
