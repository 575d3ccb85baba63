#pragma once

#include "drm/surfaces.h"
#include "runtime/memory.h"

namespace cruller::drm {

/// The GPU's side of a Storage. Where it can, the GPU works on the host's own pages; otherwise it has a copy.
class GenMemory : public DeviceMemory {
 public:
  GenMemory(Gpu& gpu, const Storage& storage);

  Address address_of(const Memory& memory, size_t offset) const { return {object_, start_ + memory.offset() + offset}; }
  Surface surface_of(const Memory& image) const;

  void upload(size_t offset, size_t size) override { transfer(offset, size, true); }
  void download(size_t offset, size_t size) override { transfer(offset, size, false); }

 private:
  bool import_descriptor();
  bool share_host_pages();
  void choose_own_layout();
  void transfer(size_t offset, size_t size, bool to_gpu);
  void transfer_image(bool to_gpu);

  Gpu& gpu_;
  const Storage& storage_;
  ObjectRef object_;
  uint64_t start_ = 0;  ///< Of the storage's bytes in the object.
  bool imported_ = false;
  bool is_copy_ = false;
  Tiling tiling_ = Tiling::linear;
  std::optional<ImageLayout> own_layout_;  ///< Of an image that lies otherwise than on the host.
};

}  // namespace cruller::drm
