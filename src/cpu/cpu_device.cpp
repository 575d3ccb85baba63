#include "cpu/cpu_device.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "common/settings.h"
#include "common/text.h"
#include "cpu/cpu_stream.h"
#include "cpu/processor.h"
#include "runtime/system.h"
#include "runtime/thread_pool.h"

namespace cruller::cpu {
namespace {

/// The fastest core's. Where they differ, the first is usually a slow one.
cl_uint clock_mhz() {
  unsigned long khz = 0;
  for (const std::string& text : read_file_of_each_processor("cpufreq/cpuinfo_max_freq"))
    khz = std::max(khz, std::strtoul(text.c_str(), nullptr, 10));
  if (khz != 0) return khz / 1000;
  const std::string info = read_system_file("/proc/cpuinfo");
  const size_t colon = info.find(':', info.find("cpu MHz"));
  return colon == std::string::npos ? 0 : std::strtoul(info.c_str() + colon + 1, nullptr, 10);
}

uint64_t largest_cache() {
  uint64_t size = 256 << 10;
  for (const char* name : {"cache/index2/size", "cache/index3/size"}) {
    for (const std::string& kib : read_file_of_each_processor(name))
      size = std::max<uint64_t>(size, std::strtoull(kib.c_str(), nullptr, 10) << 10);
  }
  return size;
}

/// A sub-device's.
class TeamStream : public CpuStream {
 public:
  explicit TeamStream(Team& team) : team_(team) {}

  void launch(const cruller::Launch& launch, Counters& counters) override {
    const UsingTeam threads(team_);
    CpuStream::launch(launch, counters);
  }
  void copy(const Copy& copy) override {
    const UsingTeam threads(team_);
    CpuStream::copy(copy);
  }
  void fill(const Fill& fill) override {
    const UsingTeam threads(team_);
    CpuStream::fill(fill);
  }

 private:
  Team& team_;
};

class CpuDevice : public Device {
 public:
  explicit CpuDevice(const Target& target, unsigned first = 0, unsigned units = 0)
      : target_(target), first_(first), units_(units) {
    limits_.type = CL_DEVICE_TYPE_CPU;
    limits_.memory_size = physical_memory();
    limits_.max_allocation = limits_.memory_size / 2;
    limits_.local_memory_size = 256 << 10;
    limits_.max_image_3d = 8192;
    limits_.max_group_size = 4096;
    limits_.max_group_extent = {4096, 4096, 4096};
    limits_.shared_virtual_memory = limits_.system_memory = true;
  }

  const Target& target() const override { return target_; }
  const DeviceLimits& limits() const override { return limits_; }

  DeviceDescription describe() const override {
    const Vendor vendor = processor_vendor();
    return {.name = concat(processor_name(), " (", target_.name, ")"),
            .vendor = vendor.name,
            .vendor_id = vendor.pci_id,
            .compute_units = units_ ? units_ : pool_size(),
            .clock_mhz = clock_mhz(),
            .cache_size = largest_cache(),
            .native_vector_bytes = target_.vector_bytes,
            .single_fp = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT |
                         cl_device_fp_config{target_.has(Feature::fused_multiply_add) ? CL_FP_FMA : 0U},
            .sub_group_sizes = {8, 16, 32}};
  }

  Ref<Module> load(std::shared_ptr<const ProgramBinary> binary) override {
    return make_ref<LoadedModule>(std::move(binary));
  }
  std::unique_ptr<Stream> open_stream() override {
    return units_ ? std::make_unique<TeamStream>(find_team(first_, units_)) : std::make_unique<CpuStream>();
  }
  std::unique_ptr<Device> make_part(unsigned first, unsigned units) const override {
    return std::make_unique<CpuDevice>(target_, first_ + first, units);
  }

  size_t max_group_size(const KernelInfo& kernel) const override {
    const uint64_t with_room = largest_allocation / std::max<uint64_t>(kernel.private_memory_size, 1);
    return std::bit_floor(std::min(limits_.max_group_size, with_room));
  }
  size_t preferred_group_size(const KernelInfo&) const override { return 1024; }

 private:
  const Target& target_;
  unsigned first_;
  unsigned units_;  ///< 0 for the whole device.
  DeviceLimits limits_;
};

}  // namespace

std::unique_ptr<Device> make_device() {
  const Target* best = best_target(own_instruction_set, processor_level());
  if (!best) throw Error("this processor lacks ", least_extension(), ", which the CPU device needs");
  const std::string wanted = setting(Setting::cpu_target);
  const std::vector<const Target*> runnable = targets_that_run_on(*best);
  for (const Target* target : runnable) {
    if (wanted.empty() || wanted == target->name) return std::make_unique<CpuDevice>(*target);
  }
  throw Error("CRULLER_CPU_TARGET is '", wanted, "', but this processor runs only ",
              join(runnable, ", ", [](const Target* target) { return target->name; }));
}

}  // namespace cruller::cpu
