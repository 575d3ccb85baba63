// Typed reads and writes, and media blocks.
#include "sim/functions/images.h"

#include <algorithm>
#include <bit>

namespace cruller::sim {

const Surface& image_of(const Message& message) {
  message.group.float_mode.reset();  // The shared functions do not look at cr0.
  const Surface& surface = message.group.surface(message.field(7, 0));
  if (!surface.format) throw Fault("surface ", message.field(7, 0), " has no format");
  return surface;
}

Position within_rank(const Surface& surface, Position at) {
  std::fill(at.begin() + surface.dimensions() + surface.is_array, at.end(), 0);
  return at;
}

Texel fetch_texel(Group& group, const Surface& surface, const Position& at, Memory::Use use) {
  if (!surface.contains(at)) return surface.format->border({});
  group.counters.bytes_read += surface.format->size();
  const auto bytes_at = [&](const Position& place, unsigned size) {
    const uint64_t address = surface.address_of(place);
    return use == Memory::Use::sample ? group.memory.sample(address, size) : group.memory.at(address, size, use);
  };
  if (!surface.format->is_pair) return surface.format->unpack(bytes_at(at, surface.format->size()));
  Position first = at;
  first[0] &= ~1;
  return surface.format->unpack_pair(bytes_at(first, 4), at[0] & 1);
}

void media_block_message(const Message& message, bool write) {
  Group& group = message.group;
  const Surface& surface = image_of(message);
  const auto left = static_cast<int32_t>(message.header_dword(0));
  const auto top = static_cast<int32_t>(message.header_dword(1));
  const int width = static_cast<int>(bits(message.header_dword(2), 5, 0)) + 1;
  const int height = static_cast<int>(bits(message.header_dword(2), 21, 16)) + 1;
  const unsigned pitch = std::bit_ceil<unsigned>(std::max(width, 4));
  if (surface.kind != Surface::two_d || width > 32)
    throw Fault("a media block is at most 32 bytes wide, in a 2D surface");
  if (pitch * height > 256) throw Fault("a media block has more than 256 bytes");
  if (surface.tiling == Surface::linear && surface.pitch % 64 != 0)
    throw Fault("a media block needs a linear surface's pitch to be a multiple of 64, not ", surface.pitch);
  if (write && (left | width) % 4 != 0) throw Fault("a media block write is not aligned to dwords");
  message.expect_lengths(write ? pitch * height : 0, write ? 0 : pitch * height);
  (write ? group.counters.bytes_written : group.counters.bytes_read) += width * height;
  const unsigned size = surface.format->size();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Position at = {(left + x) >> std::countr_zero(size), top + y, 0};
      if (write && !surface.contains(at)) continue;
      const Position nearest = {std::clamp(at[0], 0, surface.extent[0] - 1),
                                std::clamp(at[1], 0, surface.extent[1] - 1), 0};
      uint8_t& byte = *group.memory.at(surface.address_of(nearest) + (left + x) % size, 1,
                                       write ? Memory::Use::write : Memory::Use::read);
      write ? byte = message.body[y * pitch + x] : message.response[y * pitch + x] = byte;
      if (write && group.chip.version == 70) group.memory.note_render_cache_write();
    }
  }
}

void typed_message(const Message& whole, bool write) {
  constexpr unsigned lanes = 8;
  Message message = whole;
  Group& group = message.group;
  if (group.chip.version >= 75 && message.field(13, 12) == 0) throw Fault("the simulator has no SIMD4x2 messages");
  if (message.header || group.chip.version < 90)
    message.enabled &= message.header_dword(7) >> (message.field(13, 13) ? 8 : 0);
  const Surface& surface = image_of(message);
  if (!write && group.chip.version < surface.format->first_typed_read_version) {
    throw Fault("this chip has no typed reads of format ", hex(surface.format->code));
  }
  const unsigned channels = ~message.field(11, 8) & 15;
  const unsigned data_slots = std::popcount(channels);
  const int address_slots = static_cast<int>(message.body.size() / (4 * lanes) - (write ? data_slots : 0));
  message.expect_lengths(4 * lanes * (std::clamp(address_slots, 1, 4) + (write ? data_slots : 0)),
                         write ? 0 : 4 * lanes * data_slots);

  message.for_each_lane(lanes, [&](unsigned lane) {
    Position at{};
    for (int i = 0; i < std::min(address_slots, 3); ++i) at[i] = message.input(lanes, i, lane);
    at = within_rank(surface, at);
    Texel texel = write ? Texel{} : surface.swizzled(fetch_texel(group, surface, at, Memory::Use::read));
    for (unsigned rest = channels, slot = 0; rest; rest &= rest - 1, ++slot) {
      uint32_t& value = texel[std::countr_zero(rest)];
      write ? void(value = message.input(lanes, address_slots + slot, lane)) : message.output(lanes, slot, lane, value);
    }
    if (!write || !surface.contains(at)) return;
    group.counters.bytes_written += surface.format->size();
    surface.format->pack(texel, group.memory.at(surface.address_of(at), surface.format->size(), Memory::Use::write));
    if (group.chip.version == 70) group.memory.note_render_cache_write();
  });
}

}  // namespace cruller::sim
