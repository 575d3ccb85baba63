#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/host_memory.h"
#include "runtime/image_format.h"
#include "runtime/ref.h"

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

/// The bytes of a memory object, and the record of who has their latest version: the host, some devices, or both.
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
    bool y_tiled = false;  ///< The dma-buf holds the image in tiles, and the host's memory is only a copy in rows.
  };

  Storage(HostMemory host, size_t size, const Traits& traits);
  ~Storage();

  size_t size() const { return size_; }
  const Traits& traits() const { return traits_; }
  /// Where the host's version lives, however stale it is.
  std::byte* host_address() const { return host_.get(); }

  /// Brings the host's version up to date. Any use but reading makes the others stale.
  std::byte* on_host(Use use) {
    if (!host_only_.load(std::memory_order_acquire)) claim_for_host(use);
    return host_.get();
  }
  /// The same for a device, which is asked to allocate its side on the first call.
  DeviceMemory& on_device(Device& device, Use use);
  /// Whether `on_device` would have nothing to allocate or move.
  bool is_on(const Device& device);
  /// The host has changed a range that it mapped. Every version that is up to date stays so.
  void host_wrote(size_t offset, size_t size);
  /// Moves the host's version, which must be the only current one, to a mapping of a file. No command may be using it.
  void move_to_file(HostMemory mapping, int descriptor);

 private:
  struct Replica {
    Device* device;
    std::unique_ptr<DeviceMemory> memory;
    bool current;
  };

  void claim_for_host(Use use);
  void refresh_host();

  HostMemory host_;
  HostMemory former_host_;  ///< The host may still have a pointer into it.
  size_t size_;
  Traits traits_;
  std::atomic<bool> host_only_;  ///< The CPU device's launches need no lock.
  std::mutex mutex_;
  bool host_current_ = true;
  std::vector<Replica> replicas_;
};

/// A buffer, image or pipe: a range of a Storage that is its own or its parent's.
class Memory : public Counted {
 public:
  Memory(HostMemory host, size_t size, const Storage::Traits& traits)
      : own_(std::make_unique<Storage>(std::move(host), size, traits)),
        storage_(*own_),
        size_(size),
        image_(traits.image) {}
  Memory(Memory& parent, size_t offset, size_t size, const std::optional<ImageLayout>& image)
      : parent_(&parent), storage_(parent.storage_), offset_(parent.offset_ + offset), size_(size), image_(image) {}

  Storage& storage() const { return storage_; }
  size_t offset() const { return offset_; }  ///< In the storage.
  size_t size() const { return size_; }
  Memory* parent() const { return parent_.get(); }
  const ImageLayout* image() const { return image_ ? &*image_ : nullptr; }

  std::byte* host_address() const { return storage_.host_address() + offset_; }
  std::byte* on_host(Use use) const { return storage_.on_host(use) + offset_; }

 protected:
  /// For a destructor that must tell the host when its memory is no longer in use.
  void free_storage() { own_.reset(); }

 private:
  Ref<Memory> parent_;
  std::unique_ptr<Storage> own_;
  Storage& storage_;
  size_t offset_ = 0;
  size_t size_;
  std::optional<ImageLayout> image_;
};

}  // namespace cruller
