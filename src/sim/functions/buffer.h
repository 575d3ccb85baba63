// Memory by byte address: through a buffer surface, statelessly, or in shared local memory.
#pragma once

#include "sim/functions/message.h"

namespace cruller::sim {

enum BindingIndex : uint8_t { stateless_incoherent = 253, shared_local = 254, stateless = 255 };

// These keep what builds a message out of the loops over lanes.
[[noreturn, gnu::noinline]] inline void refuse_local_byte(uint64_t offset) {
  throw Fault("local memory has no byte ", offset);
}
[[noreturn, gnu::noinline]] inline void refuse_alignment(uint64_t address, unsigned unit) {
  throw Fault("address ", hex(address), " is not aligned to ", unit, " bytes");
}

/// What a message's binding table index names.
class Buffer {
 public:
  Buffer(const Message& message, bool wide_addresses) : group_(message.group) {
    const unsigned index = message.field(7, 0);
    if (index == shared_local) {
      local_ = true;
      if (group_.chip.version == 75 && bits(message.thread.dword(place::state + 4), 11, 8) != group_.id_in_subslice) {
        throw Fault("on Haswell, a kernel must copy the local memory index from r0.0 to sr0.1");
      }
    } else if (index == stateless || index == stateless_incoherent) {
      if (!wide_addresses) base_ = group_.bases.general + (message.header ? message.header_dword(5) & ~1023U : 0);
    } else {
      const Surface& surface = group_.surface(index);
      if (surface.kind != Surface::buffer && surface.kind != Surface::null)
        throw Fault("surface ", index, " is no buffer");
      base_ = surface.base;
      size_ = surface.buffer_size;
    }
  }

  /// Null beyond a surface's end, where reads give 0 and writes are dropped.
  [[gnu::always_inline]] uint8_t* at(uint64_t offset, unsigned size, bool write) const {
    (write ? group_.counters.bytes_written : group_.counters.bytes_read) += size;
    if (local_) {
      offset &= 0xffff;
      if (offset + size > group_.local_memory.size()) refuse_local_byte(offset + size - 1);
      return &group_.local_memory[offset];
    }
    if (offset + size > size_) return nullptr;
    return group_.memory.at(base_ + offset, size, write ? Memory::Use::write : Memory::Use::read);
  }

  template <unsigned size>
  [[gnu::always_inline]] void read(uint64_t offset, uint8_t* to) const {
    const uint8_t* from = at(offset, size, false);
    from ? std::memcpy(to, from, size) : std::memset(to, 0, size);
  }

  template <unsigned size>
  [[gnu::always_inline]] void write(uint64_t offset, const uint8_t* from) const {
    if (uint8_t* to = at(offset, size, true)) std::memcpy(to, from, size);
  }

  /// Between memory and the byte `at` of the message's data, which starts `skip` bytes into its body.
  template <unsigned size>
  [[gnu::always_inline]] void transfer(const Message& message, bool to_memory, uint64_t offset, size_t skip,
                                       size_t at) const {
    to_memory ? write<size>(offset, &message.body[skip + at]) : read<size>(offset, &message.response[at]);
  }

 private:
  Group& group_;
  bool local_ = false;
  uint64_t base_ = 0;
  uint64_t size_ = UINT64_MAX;
};

/// The start of a scattered message's body: an address for each lane.
struct Addresses {
  const Message& message;
  unsigned lanes;
  bool wide;

  size_t size() const { return lanes * (wide ? 8 : 4); }
  uint64_t operator[](unsigned lane) const {
    return wide ? load<uint64_t>(&message.body[8 * lane]) : message.input(lanes, 0, lane);
  }
  void expect_data(size_t bytes, bool write) const {
    message.expect_lengths(size() + (write ? bytes : 0), write ? 0 : bytes);
  }
};

inline uint64_t aligned(uint64_t address, unsigned unit) {
  if (address % unit != 0) refuse_alignment(address, unit);
  return address;
}

/// A header's last dword masks the lanes of untyped and typed messages.
inline Message with_sample_mask(Message message) {
  if (message.header) message.enabled &= message.header_dword(7);
  return message;
}

}  // namespace cruller::sim
