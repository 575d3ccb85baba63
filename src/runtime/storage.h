#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "runtime/host_memory.h"
#include "runtime/image_format.h"

namespace cruller {

class Device;

/// A device's side of a Storage: a copy in its own memory, or its mapping of the host's pages. Both transfers are
/// synchronous, and either may have nothing to do, or only caches to flush.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;
  virtual void upload(size_t offset, size_t size) = 0;
  virtual void download(size_t offset, size_t size) = 0;
};

enum class Use { read, update, overwrite };

/// Another API's object, of which a Storage is a copy.
class Original {
 public:
  virtual ~Original() = default;
  /// Called before each command that uses the copy. `Use::overwrite` is of all of it.
  virtual void prepare(Use use) = 0;
};

struct ByteRange {
  size_t offset = 0;
  size_t size = 0;
};

/// The bytes of a memory object, and the record of who has the latest version of each: the host, some devices, or both.
/// Queues and devices may so work on different parts at once. Only an image's own storage moves as a whole.
class Storage {
 public:
  struct Traits {
    /// The image that the bytes were made for, if any.
    std::optional<ImageLayout> image{};
    bool blank = false;   ///< Nothing has been written, so there is nothing to upload.
    bool padded = false;  ///< The host's memory is whole pages, with one more on each side that holds nothing.
    bool hidden = false;  ///< The host has said that it will not touch the bytes.
    bool shared = false;  ///< Shared virtual memory: a device must see it at the host's address.
    int descriptor = -1;  ///< The dma-buf that the host's memory maps. Storage closes it.
    size_t descriptor_offset = 0;
    bool y_tiled = false;    ///< The dma-buf holds the image in tiles, and the host's memory is only a copy in rows.
    bool read_only = false;  ///< The host's memory maps a read-only dma-buf. A GPU that imports it can still write.
    bool leftovers = false;  ///< It is blank, and the host's memory has yet to be zeroed. The first use does that.
  };

  Storage(HostMemory host, size_t size, const Traits& traits);
  ~Storage();

  size_t size() const { return size_; }
  const Traits& traits() const { return traits_; }
  /// Where the host's version lives, however stale it is.
  std::byte* host_address() const { return host_.get(); }

  /// Brings the host's version of a range up to date. Any use but reading makes the others stale.
  void on_host(ByteRange range, Use use) {
    if (!host_only_.load(std::memory_order_acquire)) claim_for_host(range, use);
  }
  /// The same for a device, which is asked to allocate its side on the first call.
  DeviceMemory& on_device(Device& device, ByteRange range, Use use);
  /// Whether `on_device` would have nothing to allocate or move.
  bool is_on(const Device& device, ByteRange range);
  /// The host has changed a range that it mapped. Every version that is up to date stays so.
  void host_wrote(ByteRange range);
  /// Moves the host's version, which must be the only current one, to a mapping of a file. No command may be using it.
  void move_to_file(HostMemory mapping, int descriptor);

  bool has_leftovers() const { return has_leftovers_.load(std::memory_order_relaxed); }
  /// For one who is about to overwrite all else on the host. It does nothing unless there are leftovers.
  void clear_only(std::span<const ByteRange> ranges);

  /// From an acquire to its release, a dma-buf needs no more waiting for fences or flushing of caches.
  std::atomic<bool> acquired = false;
  Original* original = nullptr;

 private:
  struct Replica {
    Device* device;
    std::unique_ptr<DeviceMemory> memory;
  };
  /// A bit for the host, then one for each replica. With none set, the bytes were never written.
  using Holders = uint64_t;
  using Segments = std::map<size_t, Holders>;  ///< By where they start. The last is empty, and marks the end.
  static constexpr Holders host_bit = 1;

  static Holders bit_of(size_t replica) { return Holders{2} << replica; }
  size_t find_replica(const Device& device) const;
  void clear_leftovers(std::span<const ByteRange> ranges);
  void claim_for_host(ByteRange range, Use use);
  void claim(Holders claimant, ByteRange range, Use use);
  void move(Segments::iterator segment, Holders to);
  Segments::iterator split_at(size_t offset);

  HostMemory host_;
  HostMemory former_host_;  ///< The host may still have a pointer into it.
  size_t size_;
  Traits traits_;
  std::atomic<bool> host_only_;  ///< The CPU device's launches need no lock.
  std::atomic<bool> has_leftovers_;
  std::mutex mutex_;
  Segments segments_;  ///< Empty until a device has a side.
  std::vector<Replica> replicas_;
};

}  // namespace cruller
