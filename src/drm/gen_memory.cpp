#include "drm/gen_memory.h"

#include <linux/dma-buf.h>

#include <algorithm>
#include <cstring>

#include "runtime/host_copy.h"
#include "runtime/system.h"
#include "runtime/tiles.h"

namespace cruller::drm {
namespace {

constexpr size_t cache_line_size = 64;

size_t own_image_size(const ImageLayout& layout) { return layout.slice_pitch * layout.size[2]; }

}  // namespace

GenMemory::GenMemory(Gpu& gpu, const Storage& storage) : gpu_(gpu), storage_(storage) {
  choose_own_layout();
  if (storage.traits().y_tiled) {
    object_ = gpu.import(storage.traits().descriptor);
    require(object_ != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the GPU cannot import the surface");
    start_ = storage.traits().descriptor_offset;
    is_copy_ = true;
    return;
  }
  if (!own_layout_ && (import_descriptor() || share_host_pages())) return;
  require(!storage.traits().shared, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the GPU cannot map shared virtual memory");
  is_copy_ = true;
  start_ = page_size;  // Slack for kernels that stray.
  object_ = gpu.create((own_layout_ ? own_image_size(*own_layout_) : storage.size()) + 2 * page_size);
}

void GenMemory::choose_own_layout() {
  const std::optional<ImageLayout>& image = storage_.traits().image;
  if (!image || image->format.image_channel_order == CL_NV12_INTEL) return;
  ImageLayout layout = *image;
  const Storage::Traits& traits = storage_.traits();
  const bool is_2d = layout.type == CL_MEM_OBJECT_IMAGE2D;
  const bool slices_lie_wrongly =
      layout.size[2] > 1 && layout.slice_pitch != surface_slice_pitch(gpu_.design(), layout);
  const bool rows_lie_wrongly = is_2d && layout.row_pitch % media_block_pitch_alignment != 0 && traits.descriptor < 0;
  // Tiles keep a pixel near those above and below it.
  if (traits.y_tiled || (traits.hidden && is_2d && gpu_.generation().has_plain_tiles)) {
    tiling_ = Tiling::y_major;
    layout.row_pitch = round_up(layout.row_pitch, y_tile_width);
    layout.slice_pitch = layout.row_pitch * round_up(layout.size[1], y_tile_height);
  } else if (slices_lie_wrongly || rows_lie_wrongly) {
    layout.row_pitch = round_up(layout.size[0] * layout.pixel_size, media_block_pitch_alignment);
    layout.slice_pitch = surface_slice_pitch(gpu_.design(), layout);
  } else {
    return;
  }
  own_layout_ = layout;
}

bool GenMemory::import_descriptor() {
  if (storage_.traits().descriptor >= 0) object_ = gpu_.import(storage_.traits().descriptor);
  if (object_) tiling_ = object_->tiling();
  start_ = storage_.traits().descriptor_offset;
  return imported_ = object_ != nullptr;
}

bool GenMemory::share_host_pages() {
  const auto address = reinterpret_cast<uintptr_t>(storage_.host_address());
  const bool padded = storage_.traits().padded;
  // The GPU writes whole cache lines back, which must hold nothing else of the host's.
  if (!padded && (address % cache_line_size != 0 || storage_.size() % cache_line_size != 0)) return false;
  const size_t slack = padded ? page_size : 0;
  const uintptr_t first = address - address % page_size - slack;
  const uintptr_t end = round_up(address + storage_.size(), page_size) + slack;
  object_ = gpu_.wrap(reinterpret_cast<void*>(first), end - first, storage_.traits().shared);
  start_ = address - first;
  return object_ != nullptr;
}

Surface GenMemory::surface_of(const Memory& image) const {
  Surface surface{address_of(image, 0), *image.image(), tiling_};
  if (own_layout_) {
    surface.layout.row_pitch = own_layout_->row_pitch;
    surface.layout.slice_pitch = own_layout_->slice_pitch;
  }
  const ImageLayout& layout = surface.layout;
  require(surface.start.offset % layout.pixel_size == 0 &&
              (layout.size[2] == 1 || layout.slice_pitch == surface_slice_pitch(gpu_.design(), layout)),
          CL_OUT_OF_RESOURCES, "the GPU cannot use an image with this offset or slice pitch in shared memory");
  return surface;
}

void GenMemory::transfer(size_t offset, size_t size, bool to_gpu) {
  if (imported_) return sync_dma_buf(storage_.traits().descriptor, to_gpu ? DMA_BUF_SYNC_END : DMA_BUF_SYNC_START);
  if (!is_copy_) return;
  if (!to_gpu && storage_.traits().read_only) return;
  if (own_layout_) return transfer_image(to_gpu);
  const std::span bytes(storage_.host_address() + offset, size);
  to_gpu ? object_->write(start_ + offset, bytes) : object_->read(start_ + offset, bytes);
}

void GenMemory::transfer_image(bool to_gpu) {
  const ImageLayout& host = *storage_.traits().image;
  const ImageLayout& own = *own_layout_;
  std::vector<std::byte> bytes(own_image_size(own));
  if (!to_gpu) object_->read(start_, bytes);
  if (tiling_ == Tiling::y_major) {
    copy_y_tiles(storage_.host_address(), host, bytes.data(), own.row_pitch, object_->is_swizzled(), to_gpu);
  } else {
    const Place here = host_place(storage_.host_address(), host.row_pitch, host.slice_pitch);
    const Place there = host_place(bytes.data(), own.row_pitch, own.slice_pitch);
    copy_on_host(
        {to_gpu ? here : there, to_gpu ? there : here, {host.size[0] * host.pixel_size, host.size[1], host.size[2]}});
  }
  if (to_gpu) object_->write(start_, bytes);
}

}  // namespace cruller::drm
