#include "sim/memory.h"

#include <algorithm>

#include "sim/support.h"

namespace cruller::sim {

bool Memory::bind(uint64_t address, uint64_t size, uint8_t* host, bool read_only) {
  address &= address_mask;
  const auto next = std::ranges::upper_bound(bindings_, address, {}, &Binding::address);
  if (next != bindings_.end() && address + size > next->address) return false;
  if (next != bindings_.begin() && next[-1].address + next[-1].size > address) return false;
  bindings_.insert(next, {.address = address, .size = size, .host = host, .read_only = read_only});
  recent_ = &none_;
  return true;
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
  for (Binding& object : bindings_) object.sampler_stale = object.writer != 0;
}

}  // namespace cruller::sim
