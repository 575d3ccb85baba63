#include "api/device_search.h"

#include "common/settings.h"
#include "cpu/cpu_device.h"

namespace cruller::api {

DeviceSearch search_devices() {
  DeviceSearch search;
  const std::string wanted = setting(Setting::device);
  try {
    if (!wanted.empty() && wanted != "cpu") throw Error("CRULLER_DEVICE is '", wanted, "'; the choices are cpu");
    search.devices.push_back(cpu::make_device());
  } catch (const Error& error) {
    search.notes.emplace_back(error.what());
  }
  return search;
}

}  // namespace cruller::api
