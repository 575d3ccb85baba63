#include "cli/machine.h"

#include <algorithm>

#include "api/device_search.h"

namespace cruller::cli {

const Machine& this_machine() {
  static const Machine machine = [] {
    static const api::DeviceSearch& search =
        *new api::DeviceSearch(api::search_devices());  // Devices are never destroyed.
    Machine found{{}, search.notes};
    for (const auto& device : search.devices) found.devices.push_back({device->describe().name, &device->target()});
    return found;
  }();
  return machine;
}

std::vector<const Target*> native_targets() {
  std::vector<const Target*> targets;
  for (const Machine::Device& device : this_machine().devices) {
    if (std::ranges::count(targets, device.target) == 0) targets.push_back(device.target);
  }
  if (targets.empty()) throw Error("this machine has no device (`cruller doctor` says why); give --target");
  return targets;
}

}  // namespace cruller::cli
