#include "api/device_search.h"

#include <algorithm>

#include "cache/location.h"
#include "common/settings.h"
#include "common/text.h"
#include "cpu/cpu_device.h"
#include "cuda/cuda_device.h"
#include "drm/gen_device.h"
#include "drm/verdict.h"

namespace cruller::api {
namespace {

/// Runs `open`, and keeps its device or why it has none.
template <class Open>
void try_device(DeviceSearch& search, std::string_view name, const Open& open) {
  try {
    if (std::unique_ptr<Device> device = open()) search.devices.push_back(std::move(device));
  } catch (const Error& error) {
    search.notes.push_back(concat(name, ": ", error.what()));
    log_line("api", search.notes.back());
  }
}

std::unique_ptr<Device> open_simulated([[maybe_unused]] const std::string& chip) {
  if constexpr (with_gen) return drm::make_device(drm::open_simulated_node(chip));
  throw Error(left_out);
}

std::unique_ptr<Device> open_gpu([[maybe_unused]] const std::string& path) {
  if constexpr (with_gen) {
    auto node = drm::open_node(path);
    return node ? drm::make_device(std::move(node)) : nullptr;
  }
  return nullptr;
}

/// Unless they were asked for, a machine with no such card costs one look at /dev and gets no note.
void add_cuda_devices(DeviceSearch& search, bool asked_for) {
  try_device(search, "cuda", [&]() -> std::unique_ptr<Device> {
    if constexpr (with_cuda) {
      if (asked_for || cuda::has_kernel_driver())
        std::ranges::move(cuda::make_devices(), std::back_inserter(search.devices));
    } else if (asked_for) {
      throw Error(left_out);
    }
    return nullptr;
  });
}

void admit_tested([[maybe_unused]] Device& device) {
  if constexpr (with_gen) drm::require_self_test(device, cache::configured_folder());
}

}  // namespace

std::unique_ptr<Device> open_cpu() {
  if constexpr (with_cpu) return cpu::make_device();
  throw Error(left_out);
}

DeviceSearch search_gpus(const std::function<void(Device&)>& admit) {
  DeviceSearch search;
  for (int i = 0; i < render_node_count; ++i) {
    const std::string path = render_node_path(i);
    try_device(search, path, [&]() -> std::unique_ptr<Device> {
      auto device = open_gpu(path);
      if (device) admit(*device);
      return device;
    });
  }
  if (search.devices.empty() && search.notes.empty())
    search.notes.push_back(concat("gen: ", with_gen ? "there is no render node in /dev/dri" : left_out));
  return search;
}

DeviceSearch search_devices() {
  DeviceSearch search;
  std::vector<std::string> names = split_names(setting(Setting::device), ',');
  bool wants_cpu = names.empty();
  if (names.empty()) add_cuda_devices(search, false);
  for (const std::string& name : names) {
    if (name == "cuda") {
      add_cuda_devices(search, true);
      continue;
    }
    if (name == "gen") {
      DeviceSearch gpus = search_gpus(admit_tested);
      wants_cpu |= gpus.devices.empty() && std::ranges::count(names, "cpu") == 0;
      std::ranges::move(gpus.devices, std::back_inserter(search.devices));
      std::ranges::move(gpus.notes, std::back_inserter(search.notes));
      continue;
    }
    try_device(search, name, [&] {
      if (name == "cpu") return open_cpu();
      if (name.starts_with("sim:")) return open_simulated(name.substr(4));
      throw Error("CRULLER_DEVICE takes cpu, gen, cuda and sim:CHIP, or a list of them with commas");
    });
  }
  if (wants_cpu) try_device(search, "cpu", open_cpu);
  return search;
}

}  // namespace cruller::api
