// All that the rest of the runtime knows of a device.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/memory_limits.h"
#include "common/target.h"
#include "runtime/command.h"

namespace cruller {

/// What argument checks need. It must be cheap to find, as every start of a host pays for it.
struct DeviceLimits {
  cl_device_type type = CL_DEVICE_TYPE_GPU;
  uint64_t memory_size = 0;
  uint64_t max_allocation = 0;
  uint64_t local_memory_size = 64 << 10;
  size_t max_group_size = 1024;
  Size3 max_group_extent{1024, 1024, 1024};
  size_t max_image_2d = 16384;
  size_t max_image_3d = 2048;
  size_t max_image_layers = 2048;
  size_t max_image_buffer = size_t{1} << 27;
  cl_uint max_read_images = 128;      ///< For one kernel.
  cl_uint image_pitch_alignment = 1;  ///< In pixels, for an image made from a buffer.
  cl_uint image_base_alignment = 1;
  size_t own_image_pitch_alignment = 1;  ///< In bytes, for an image whose memory the runtime allocates.
  bool reads_y_tiles = false;
  bool imports_dma_bufs = false;  ///< Its kernels reach a dma-buf by its own page tables, not by the host's mapping.
  bool unified_memory = true;
  bool shared_virtual_memory = false;  ///< Coarse-grained.
  bool system_memory = false;  ///< Kernels can use any memory of the host's, at any time: fine-grained, with atomics.
  bool low_addresses = false;  ///< Shared virtual memory must lie below 2 GiB.
};

/// What only queries need, and so may be slow to find.
struct DeviceDescription {
  std::string name;
  std::string vendor;
  cl_uint vendor_id = 0;
  cl_uint compute_units = 1;
  cl_uint clock_mhz = 0;
  uint64_t cache_size = 0;
  cl_uint native_vector_bytes = 0;  ///< 0 if work-items are scalar.
  bool dedicated_local_memory = false;
  cl_device_fp_config single_fp = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
  std::vector<size_t> sub_group_sizes;
  cl_uint pci_device_id = 0;
  cl_uint gen_version = 0;  ///< Ten times the generation of an Intel GPU.
};

using Counters = cruller_counters;

/// A device's side of one command queue. One thread at a time uses it, though not always the same one. It runs
/// commands in the order given, and reports a failure by throwing; ClError chooses the code.
class Stream {
 public:
  virtual ~Stream() = default;

  /// How many commands it is worth starting before one `finish`.
  virtual size_t batch_size() const { return 1; }

  /// Whether `launch` returns only when the kernel has ended.
  virtual bool is_synchronous() const { return false; }

  /// Each of these may return with the work under way or only recorded. Its arguments live until `finish` returns.
  virtual void launch(const Launch& launch, Counters& counters) = 0;
  /// Unless overridden, these finish the earlier commands and then work on the host's version of the memory.
  virtual void copy(const Copy& copy);
  virtual void fill(const Fill& fill);

  /// Calls `commands`, which gives this stream those of a command buffer. The state is from Device::make_replay_state.
  virtual void replay(ReplayState* /*state*/, const std::function<void()>& commands) { commands(); }

  /// If so, the thread that enqueues a launch offers it to `launch_early`, when all earlier commands were taken so.
  virtual bool starts_early() const { return false; }
  /// Starts a launch if that takes only microseconds. Otherwise it does nothing, and `launch` gets it later.
  virtual bool launch_early(const Launch& /*launch*/) noexcept { return false; }

  /// Waits for all that was started. Even when it throws, the device no longer uses any command's memory.
  virtual void finish() {}
  /// Makes `finish` fail rather than wait longer, on a device that can abandon its work.
  virtual void set_time_limit(int64_t /*nanoseconds*/) {}

  /// What the last launch asked of the host, through its printf buffer. Whoever serves them takes them.
  std::string requests;
};

/// A device lives as long as the process, and any thread may call it.
class Device {
 public:
  virtual ~Device() = default;

  virtual const Target& target() const = 0;
  virtual const DeviceLimits& limits() const = 0;
  virtual DeviceDescription describe() const = 0;
  virtual std::span<const cl_image_format> image_formats() const { return library_image_formats(); }
  /// Whether a kernel can write one of those formats, and with `reads_too` also read it as a `read_write` image.
  virtual bool writes_format(const cl_image_format& format, bool /*reads_too*/) const {
    return !is_packed_yuv(format) && format.image_channel_order != CL_sRGBA;
  }
  /// Whether binaries for `name` run here, though they may not be the best.
  bool runs_target(std::string_view name) const;

  /// False once the system has taken the device away from this process.
  virtual bool is_available() const { return true; }

  /// Throws Error if the binary makes no sense.
  virtual Ref<Module> load(std::shared_ptr<const ProgramBinary> binary) = 0;
  /// Called by Storage::on_device. A device that works on the host's version has no need of it.
  virtual std::unique_ptr<DeviceMemory> allocate(Storage&) { return nullptr; }
  virtual std::unique_ptr<Stream> open_stream() = 0;
  virtual std::shared_ptr<ReplayState> make_replay_state() { return nullptr; }
  /// A device of some of the CPU's compute units. It runs this one's modules.
  virtual std::unique_ptr<Device> make_part(unsigned /*first*/, unsigned /*units*/) const { return nullptr; }

  virtual size_t max_group_size(const KernelInfo&) const { return limits().max_group_size; }
  virtual uint64_t spill_size(const KernelInfo&) const { return 0; }
  /// The work-items that a group should have when the host leaves it open.
  virtual size_t preferred_group_size(const KernelInfo&) const { return 256; }
  /// The same, as a shape that divides `global`, is wide in x, and fills the kernel's SIMD lanes if it can.
  virtual Size3 choose_group_size(const KernelInfo& kernel, const Size3& global) const;
  virtual size_t sub_group_count(const KernelInfo& kernel, const Size3& group) const {
    return divide_up(volume(group), kernel.sub_group_size);
  }
};

/// The largest multiple of `step` that divides `size` and is at most `limit`, or 0.
size_t largest_divisor(size_t size, size_t limit, size_t step);

}  // namespace cruller
