#include "cuda/cuda_device.h"

#include <unistd.h>

#include <algorithm>

#include "cuda/cuda_stream.h"

namespace cruller::cuda {
namespace {

constexpr cl_uint nvidia_vendor_id = 0x10de;
constexpr size_t shared_memory_size = 48 << 10;
static_assert(host_alignment % ptx::buffer_alignment == 0);

class CudaDevice : public Device {
 public:
  explicit CudaDevice(int ordinal) : card_(ordinal), target_(best_target("ptx", card_.architecture())) {
    size_t size = 0;
    check(driver().cuDeviceTotalMem(&size, card_.handle()), "describe itself");
    limits_.memory_size = size;
    limits_.max_allocation = size / 2;
    limits_.local_memory_size = shared_memory_size - ptx::reserved_shared_memory;
    limits_.max_group_extent = {1024, 1024, 64};
    if (target_ && !target_->has(Feature::long_parameters))
      limits_.max_read_images = 64;  // No more fit in 4 KiB of parameters.
    limits_.unified_memory = false;
    limits_.own_image_pitch_alignment = card_.texture_limits().pitch_alignment;
  }

  bool is_supported() const { return target_; }
  const Target& target() const override { return *target_; }
  const DeviceLimits& limits() const override { return limits_; }

  DeviceDescription describe() const override {
    char name[256] = "";
    check(driver().cuDeviceGetName(name, sizeof name, card_.handle()), "describe itself");
    return {.name = name,
            .vendor = "NVIDIA Corporation",
            .vendor_id = nvidia_vendor_id,
            .compute_units = static_cast<cl_uint>(card_.multiprocessors()),
            .clock_mhz = static_cast<cl_uint>(card_.attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000),
            .cache_size = static_cast<uint64_t>(card_.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)),
            .dedicated_local_memory = true,
            .single_fp = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_DENORM | CL_FP_FMA,
            .sub_group_sizes = {ptx::warp_size}};
  }

  Ref<Module> load(std::shared_ptr<const ProgramBinary> binary) override {
    return make_ref<CudaModule>(card_, std::move(binary));
  }
  std::unique_ptr<DeviceMemory> allocate(Storage& storage) override {
    return std::make_unique<CardMemory>(card_, storage.host_address(), storage.size());
  }
  std::unique_ptr<Stream> open_stream() override { return std::make_unique<CudaStream>(*this, card_); }
  std::shared_ptr<ReplayState> make_replay_state() override {
    return driver().cuGraphInstantiateWithFlags ? std::make_shared<ReplayGraphs>(card_) : nullptr;
  }

 private:
  Card card_;
  const Target* target_;
  DeviceLimits limits_;
};

}  // namespace

bool has_kernel_driver() { return access("/dev/nvidiactl", F_OK) == 0; }

std::vector<std::unique_ptr<Device>> make_devices() {
  int count = 0;
  check(driver().cuDeviceGetCount(&count), "be counted");
  std::vector<std::unique_ptr<Device>> devices;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    auto device = std::make_unique<CudaDevice>(ordinal);
    if (device->is_supported()) devices.push_back(std::move(device));
  }
  if (devices.empty()) throw Error("there is no NVIDIA card of compute capability 5.0 or later");
  return devices;
}

}  // namespace cruller::cuda
