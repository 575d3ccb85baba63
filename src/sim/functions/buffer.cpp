#include "sim/functions/buffer.h"

#include <algorithm>

namespace cruller::sim {
namespace {

/// Only the low 16 bits of an offset count.
Window local_window(const Message& message, uint64_t offset, unsigned size) {
  Group& group = message.group;
  if (group.chip.version == 75 && bits(message.thread.dword(place::state + 4), 11, 8) != group.id_in_subslice)
    throw Fault("on Haswell, a kernel must copy the local memory index from r0.0 to sr0.1");
  const uint64_t start = offset & ~0xffffULL;
  if (offset - start + size > group.local_memory.size())
    throw Fault("local memory has no byte ", offset - start + size - 1);
  return {start, start + group.local_memory.size(), group.local_memory.data()};
}

}  // namespace

Window find_window(const Message& message, bool wide_addresses, bool write, uint64_t offset, unsigned size) {
  Group& group = message.group;
  const unsigned index = message.field(7, 0);
  if (index == shared_local) return local_window(message, offset, size);
  uint64_t base = 0;
  uint64_t limit = UINT64_MAX;
  if (index != stateless && index != stateless_incoherent) {
    const Surface& surface = group.surface(index);
    if (surface.kind != Surface::buffer && surface.kind != Surface::null)
      throw Fault("surface ", index, " is no buffer");
    base = surface.base;
    limit = surface.buffer_size;
    if (offset + size > limit) return {};
  } else if (!wide_addresses) {
    base = group.bases.general + (message.header ? message.header_dword(5) & ~1023U : 0);
  }
  uint8_t* host = group.memory.at(base + offset, size, write ? Memory::Use::write : Memory::Use::read);
  const std::span object = group.memory.recent_object();
  const uint64_t before = std::min<uint64_t>(host - object.data(), offset);
  const uint64_t after = std::min<uint64_t>(object.data() + object.size() - host, limit - offset);
  return {offset - before, offset + after, host - before};
}

}  // namespace cruller::sim
