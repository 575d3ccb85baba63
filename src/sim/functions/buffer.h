// Memory by byte address: through a buffer surface, statelessly, or in shared local memory.
#pragma once

#include "sim/functions/message.h"

namespace cruller::sim {

enum BindingIndex : uint8_t { stateless_incoherent = 253, shared_local = 254, stateless = 255 };

/// Keeps what builds a message out of the loops over lanes.
[[noreturn, gnu::noinline]] inline void refuse_alignment(uint64_t address, unsigned unit) {
  throw Fault("address ", hex(address), " is not aligned to ", unit, " bytes");
}

/// Offsets whose bytes lie together in the host's memory.
struct Window {
  uint64_t start = 0;
  uint64_t end = 0;
  uint8_t* host = nullptr;
};

/// The one that holds these bytes of what the message's binding table index names. Empty beyond a surface's end.
Window find_window(const Message& message, bool wide_addresses, bool write, uint64_t offset, unsigned size);

/// Moves one message's data, and counts it. Lanes mostly reach the same object, so it remembers the last.
class Buffer {
 public:
  [[gnu::always_inline]] Buffer(const Message& message, bool wide_addresses, bool write)
      : message_(message),
        counter_(write ? message.group.counters.bytes_written : message.group.counters.bytes_read),
        body_(message.body.data()),
        response_(message.response.data()),
        wide_(wide_addresses),
        write_(write) {}
  Buffer(const Buffer&) = delete;
  [[gnu::always_inline]] ~Buffer() { counter_ += moved_; }

  /// Null beyond a surface's end, where reads give 0 and writes are dropped.
  [[gnu::always_inline]] uint8_t* at(uint64_t offset, unsigned size) {
    moved_ += size;
    if (offset < window_.start || offset >= window_.end || offset + size > window_.end) [[unlikely]] {
      window_ = find_window(message_, wide_, write_, offset, size);
      if (!window_.host) return nullptr;
    }
    return window_.host + (offset - window_.start);
  }

  /// Between memory and the byte `place` of the message's data, which starts `skip` bytes into its body.
  template <unsigned size>
  [[gnu::always_inline]] void transfer(uint64_t offset, size_t skip, size_t place) {
    uint8_t* bytes = at(offset, size);
    if (!write_) {
      bytes ? std::memcpy(response_ + place, bytes, size) : std::memset(response_ + place, 0, size);
    } else if (bytes) {
      std::memcpy(bytes, body_ + skip + place, size);
    }
  }

 private:
  const Message& message_;
  Window window_;
  uint64_t& counter_;
  uint64_t moved_ = 0;
  const uint8_t* body_;
  uint8_t* response_;
  bool wide_;
  bool write_;
};

/// The start of a scattered message's body: an address for each lane.
struct Addresses {
  const Message& message;
  unsigned lanes;
  bool wide;
  const uint8_t* body = message.body.data();

  size_t size() const { return lanes * (wide ? 8 : 4); }
  uint64_t operator[](unsigned lane) const {
    return wide ? load<uint64_t>(body + 8 * lane) : load<uint32_t>(body + 4 * lane);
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
