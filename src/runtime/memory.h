#pragma once

#include "runtime/ref.h"
#include "runtime/storage.h"

namespace cruller {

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
  ByteRange range() const { return {offset_, size_}; }
  /// A part of this object, as a range of the storage.
  ByteRange range(size_t offset, size_t size) const { return {offset_ + offset, size}; }
  std::byte* on_host(Use use) const {
    storage_.on_host(range(), use);
    return host_address();
  }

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
