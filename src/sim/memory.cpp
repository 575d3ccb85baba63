#include "sim/memory.h"

#include <algorithm>

#include "sim/support.h"

namespace cruller::sim {

bool Memory::bind(uint64_t address, uint64_t size, uint8_t* host, bool read_only, bool swizzled) {
  address &= address_mask;
  const auto next = std::ranges::upper_bound(bindings_, address, {}, &Binding::address);
  if (next != bindings_.end() && address + size > next->address) return false;
  if (next != bindings_.begin() && next[-1].address + next[-1].size > address) return false;
  bindings_.insert(next,
                   {.address = address, .size = size, .host = host, .read_only = read_only, .swizzled = swizzled});
  recent_ = &none_;
  return true;
}

bool Memory::is_swizzled(uint64_t address) const {
  return std::ranges::any_of(
      bindings_, [&](const Binding& object) { return object.swizzled && address - object.address < object.size; });
}

const uint8_t* Memory::sample(uint64_t address, uint64_t size) {
  const uint8_t* bytes = at(address, size, Use::sample);
  const uint64_t within = address % sizeof Line::bytes;
  if (!caches_texels_ || within + size > sizeof Line::bytes) return bytes;
  constexpr size_t line_count = 509;
  sampler_cache_.resize(line_count);
  Line& line = sampler_cache_[address / sizeof Line::bytes % line_count];
  if (line.address != address - within || line.generation != sampler_generation_)
    line = {address - within, sampler_generation_, load<decltype(Line::bytes)>(bytes - within)};
  return &line.bytes[within];
}

bool Memory::describe_for_sampler(uint64_t base, unsigned format) {
  const Description& first = descriptions_.try_emplace(base, Description{format, walker_}).first->second;
  return first.format == format || first.walker == walker_;
}

Memory::Binding& Memory::find(uint64_t address, uint64_t size) {
  const auto next = std::ranges::upper_bound(bindings_, address, {}, &Binding::address);
  if (next == bindings_.begin() || address + size > next[-1].address + next[-1].size) {
    throw Fault("no object of this batch holds the ", size, " bytes at ", hex(address));
  }
  return next[-1];
}

void Memory::note(Use use) {
  Binding& object = *recent_;
  if (use == Use::write) {
    if (object.read_only) throw Fault("write to the read-only object at ", hex(object.address));
    object.writer = walker_;
    object.sampler_stale = unflushed_ = true;
  } else if (object.writer != walker_) {
    if (object.writer != 0) {
      throw Fault("read of the object at ", hex(object.address),
                  ", which an earlier walker wrote, with no command streamer stall between");
    }
    if (object.in_render_cache) {
      throw Fault("the object at ", hex(object.address),
                  " is read after typed writes, with no render target cache flush between");
    }
    if (use == Use::sample) {
      throw Fault("the object at ", hex(object.address),
                  " is sampled after it was written, with no texture cache invalidation between");
    }
  }
}

void Memory::stall() {
  for (Binding& object : bindings_) object.writer = 0;
}

void Memory::invalidate_sampler_cache() {
  for (Binding& object : bindings_) object.sampler_stale = object.writer != 0 || object.in_render_cache;
  ++sampler_generation_;
  descriptions_.clear();
}

void Memory::flush_render_cache() {
  for (Binding& object : bindings_) object.in_render_cache = false;
}

bool Memory::has_writes_in_render_cache() const { return std::ranges::any_of(bindings_, &Binding::in_render_cache); }

}  // namespace cruller::sim
