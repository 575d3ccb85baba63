#include "drm/gen_device.h"

#include <algorithm>

#include "drm/formats.h"
#include "drm/gen_memory.h"
#include "drm/gen_stream.h"
#include "runtime/system.h"

namespace cruller::drm {
namespace {

class GenDevice : public Device {
 public:
  explicit GenDevice(std::unique_ptr<Node> node)
      : gpu_(std::move(node)), target_(find_target(gpu_.generation().target)) {
    // Code, state and scratch memory share the window with the host's objects; on Gen7 other processes do too.
    const uint64_t room = gpu_.pins() ? gen::window_size - (uint64_t{256} << 20) : gen::window_size / 2;
    limits_.memory_size = std::min(room, physical_memory() / 2);
    limits_.max_allocation = limits_.memory_size / 2;
    limits_.max_group_size = gen::max_group_size;
    limits_.reads_y_tiles = limits_.imports_dma_bufs = true;
    limits_.max_group_extent.fill(gen::max_group_size);
    limits_.image_pitch_alignment = limits_.image_base_alignment = 4;
    limits_.own_image_pitch_alignment = media_block_pitch_alignment;
    limits_.max_image_3d = gpu_.generation().max_3d_side;
    limits_.max_image_buffer = std::min(limits_.max_image_buffer, limits_.max_allocation / 16);
    limits_.shared_virtual_memory = limits_.low_addresses = gpu_.pins();
    for (const SurfaceFormat& row : surface_formats()) formats_.push_back(row.format);
  }

  const Target& target() const override { return target_; }
  const DeviceLimits& limits() const override { return limits_; }

  DeviceDescription describe() const override {
    const std::string_view tier = gpu_.chip().tier;
    std::vector<size_t> sub_group_sizes;
    for (size_t lanes = 8; lanes <= gpu_.generation().max_lanes; lanes *= 2) sub_group_sizes.push_back(lanes);
    return {.name = concat("Intel HD Graphics, ", gpu_.design().name, tier.empty() ? "" : " ", tier,
                           gpu_.node().simulated() ? " (simulated)" : ""),
            .vendor = "Intel",
            .vendor_id = 0x8086,
            .compute_units = gpu_.eus(),
            .clock_mhz = 1000,  // A render node does not tell. All these chips reach from 650 to 1300.
            .cache_size = 256 << 10,
            .dedicated_local_memory = true,
            .sub_group_sizes = sub_group_sizes,
            .pci_device_id = gpu_.pci_id(),
            .gen_version = gpu_.generation().version};
  }

  std::span<const cl_image_format> image_formats() const override { return formats_; }
  bool writes_format(const cl_image_format& format, bool reads_too) const override {
    const SurfaceFormat& row = find_surface_format(format);
    return row.writable && (!reads_too || row.code_to_write == row.code);
  }

  Ref<Module> load(std::shared_ptr<const ProgramBinary> binary) override {
    return make_ref<GenModule>(gpu_, std::move(binary));
  }
  std::unique_ptr<DeviceMemory> allocate(Storage& storage) override {
    return std::make_unique<GenMemory>(gpu_, storage);
  }
  std::unique_ptr<Stream> open_stream() override { return std::make_unique<GenStream>(*this, gpu_); }
  bool is_available() const override { return !gpu_.is_banned(); }
  size_t max_group_size(const KernelInfo& kernel) const override {
    if (gpu_.generation().has_indirect_data) return limits_.max_group_size;
    const size_t threads =
        gpu_.design().curbe_registers / curbe_registers_of_thread(checked_kernel_code(kernel), kernel.simd_width);
    return std::min(limits_.max_group_size, threads * kernel.simd_width);
  }
  uint64_t spill_size(const KernelInfo& kernel) const override { return checked_kernel_code(kernel).scratch_size; }

 private:
  Gpu gpu_;
  const Target& target_;
  DeviceLimits limits_;
  std::vector<cl_image_format> formats_;
};

}  // namespace

std::unique_ptr<Device> make_device(std::unique_ptr<Node> node) { return std::make_unique<GenDevice>(std::move(node)); }

}  // namespace cruller::drm
