#include "runtime/host_copy.h"

#include <algorithm>
#include <cstring>

#include "runtime/thread_pool.h"

namespace cruller {
namespace {

/// Below this, waking a thread takes longer than the copy.
constexpr size_t smallest_shared_copy = size_t{512} << 10;
constexpr size_t copy_chunk = size_t{64} << 10;

struct HostBox {
  std::byte* start;
  size_t row_pitch;
  size_t slice_pitch;

  HostBox(const Place& place, const Size3& extent, Use use)
      : start(place.memory ? place.memory->host_address() + place.offset : reinterpret_cast<std::byte*>(place.offset)),
        row_pitch(place.row_pitch),
        slice_pitch(place.slice_pitch) {
    if (place.memory) place.memory->storage().on_host(place.memory->range(place.offset, place.span(extent)), use);
  }

  std::byte* at(size_t x, size_t y, size_t z) const { return start + x + y * row_pitch + z * slice_pitch; }
};

/// Calls `piece(x, y, z, size)` for runs of bytes that cover the box. Each x is a multiple of any pattern's size.
template <class Piece>
void for_each_run(const Size3& extent, const Piece& piece) {
  const auto cover = [&](size_t begin, size_t end) {
    size_t row = begin / extent[0];
    for (size_t x = begin % extent[0]; begin < end; x = 0, ++row) {
      const size_t size = std::min(extent[0] - x, end - begin);
      piece(x, row % extent[1], row / extent[1], size);
      begin += size;
    }
  };
  const size_t total = volume(extent);
  if (total == 0) return;
  if (total < smallest_shared_copy) return cover(0, total);
  parallel_for(divide_up(total, copy_chunk),
               [&](size_t chunk, unsigned) { cover(chunk * copy_chunk, std::min(total, (chunk + 1) * copy_chunk)); });
}

}  // namespace

void copy_on_host(const Copy& copy) {
  const HostBox from(copy.from, copy.extent, Use::read);
  const HostBox to(copy.to, copy.extent, copy.to.use_as_target(copy.extent));
  const bool dense = copy.from.is_packed(copy.extent) && copy.to.is_packed(copy.extent);
  for_each_run(dense ? Size3{volume(copy.extent), 1, 1} : copy.extent, [&](size_t x, size_t y, size_t z, size_t size) {
    // A host may read a CL_MEM_USE_HOST_PTR buffer into the very memory that it gave.
    std::memmove(to.at(x, y, z), from.at(x, y, z), size);
  });
}

void fill_on_host(const Fill& fill) {
  const HostBox to(fill.to, fill.extent, fill.to.use_as_target(fill.extent));
  const bool one_byte = fill.pattern.find_first_not_of(fill.pattern[0]) == std::string::npos;
  char block[256];
  for (size_t i = 0; i < sizeof block; ++i) block[i] = fill.pattern[i & (fill.pattern.size() - 1)];

  const Size3 extent = fill.to.is_packed(fill.extent) ? Size3{volume(fill.extent), 1, 1} : fill.extent;
  for_each_run(extent, [&](size_t x, size_t y, size_t z, size_t size) {
    std::byte* out = to.at(x, y, z);
    if (one_byte) {
      std::memset(out, block[0], size);
      return;
    }
    for (; size >= sizeof block; size -= sizeof block, out += sizeof block) std::memcpy(out, block, sizeof block);
    std::memcpy(out, block, size);
  });
}

}  // namespace cruller
