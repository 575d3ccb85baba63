#include "drm/gen_memory.h"

#include <linux/dma-buf.h>

#include <algorithm>
#include <cstring>

#include "runtime/system.h"

namespace cruller::drm {
namespace {

constexpr size_t cache_line_size = 64;

// A Y tile is a page of 32 rows, as eight columns of 16 bytes ("Memory Views", "Tile Y").
constexpr size_t y_tile_width = 128;
constexpr size_t y_tile_height = 32;
constexpr size_t y_tile_column = 16;

size_t y_tiled_offset(size_t x, size_t y, size_t pitch) {
  return (y - y % y_tile_height) * pitch + (x - x % y_tile_column) * y_tile_height + y % y_tile_height * y_tile_column;
}

size_t own_image_size(const ImageLayout& layout) { return layout.slice_pitch * layout.size[2]; }

}  // namespace

GenMemory::GenMemory(Gpu& gpu, const Storage& storage) : gpu_(gpu), storage_(storage) {
  choose_own_layout();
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
  const size_t row = layout.size[0] * layout.pixel_size;
  // Tiles keep a pixel near those above and below it. Gen7 may swizzle their addresses by the memory's channels.
  if (storage_.traits().hidden && layout.type == CL_MEM_OBJECT_IMAGE2D && gpu_.design().version >= 80) {
    tiling_ = Tiling::y_major;
    layout.row_pitch = round_up(row, y_tile_width);
    layout.slice_pitch = layout.row_pitch * round_up(layout.size[1], y_tile_height);
  } else if (layout.size[2] > 1 && layout.slice_pitch != surface_slice_pitch(gpu_.design(), layout)) {
    layout.row_pitch = round_up(row, cache_line_size);
    layout.slice_pitch = surface_slice_pitch(gpu_.design(), layout);
  } else {
    return;
  }
  own_layout_ = layout;
}

bool GenMemory::import_descriptor() {
  if (storage_.traits().descriptor >= 0) object_ = gpu_.import(storage_.traits().descriptor);
  if (object_) tiling_ = object_->tiling();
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
  if (own_layout_) return transfer_image(to_gpu);
  const std::span bytes(storage_.host_address() + offset, size);
  to_gpu ? object_->write(start_ + offset, bytes) : object_->read(start_ + offset, bytes);
}

void GenMemory::transfer_image(bool to_gpu) {
  const ImageLayout& host = *storage_.traits().image;
  const ImageLayout& own = *own_layout_;
  std::vector<std::byte> bytes(own_image_size(own));
  if (!to_gpu) object_->read(start_, bytes);
  const size_t row = host.size[0] * host.pixel_size;
  const bool tiled = tiling_ == Tiling::y_major;
  const size_t run = tiled ? y_tile_column : row;
  for (size_t z = 0; z < host.size[2]; ++z) {
    for (size_t y = 0; y < host.size[1]; ++y) {
      for (size_t x = 0; x < row; x += run) {
        std::byte* there =
            bytes.data() + z * own.slice_pitch + (tiled ? y_tiled_offset(x, y, own.row_pitch) : y * own.row_pitch);
        std::byte* here = storage_.host_address() + z * host.slice_pitch + y * host.row_pitch + x;
        std::memcpy(to_gpu ? there : here, to_gpu ? here : there, std::min(run, row - x));
      }
    }
  }
  if (to_gpu) object_->write(start_, bytes);
}

}  // namespace cruller::drm
