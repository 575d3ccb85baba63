// Messages that reach memory by byte address: through a buffer surface, statelessly, or in shared local memory.
#include <algorithm>
#include <bit>

#include "sim/functions/message.h"

namespace cruller::sim {
namespace {

constexpr uint32_t undefined_bytes = 0xcdcdcdcd;
enum BindingIndex : uint8_t { stateless_incoherent = 253, shared_local = 254, stateless = 255 };

// These keep what builds a message out of the loops over lanes.
[[noreturn, gnu::noinline]] void refuse_local_byte(uint64_t offset) {
  throw Fault("local memory has no byte ", offset);
}
[[noreturn, gnu::noinline]] void refuse_alignment(uint64_t address, unsigned unit) {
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

uint64_t aligned(uint64_t address, unsigned unit) {
  if (address % unit != 0) refuse_alignment(address, unit);
  return address;
}

/// The 16 bits of the execution mask cover two registers of a block, and then repeat.
bool moves_dword(const Message& message, unsigned at, bool by_channel) {
  const unsigned channel = at / 4 % 16;
  return message.enabled & (by_channel ? 1 << channel : 15 << channel / 4 * 4);
}

void block(const Message& message, const Buffer& buffer, uint64_t offset, unsigned size, unsigned start, bool write) {
  message.expect_lengths(write ? size : 0, write ? 0 : size);
  for (unsigned at = 0; at < size; at += 4) {
    if (moves_dword(message, start + at, write)) buffer.transfer<4>(message, write, offset + at, 0, start + at);
  }
}

void oword_block(const Message& message, uint64_t offset, bool wide, bool write) {
  const unsigned code = message.field(10, 8);
  if (code > 4) throw Fault("reserved block size");
  block(message, Buffer(message, wide), aligned(offset, 4), code < 2 ? 16 : 8 << code, code == 1 ? 16 : 0, write);
}

void wide_block(const Message& message, bool write) {
  const uint64_t address = message.header_dword(0) | uint64_t{message.header_dword(1)} << 32;
  if (message.field(12, 11) != 3) return oword_block(message, address, true, write);
  block(message, Buffer(message, true), aligned(address, 32), 32 << (message.field(10, 8) - 1), 0, write);
}

void scratch_block(const Message& message) {
  const unsigned code = message.field(13, 12);
  const bool gen8 = message.group.chip.version >= 80;
  if (!gen8 && code == 2) throw Fault("reserved scratch block size");
  const unsigned size = place::register_size * (gen8 ? 1 << code : code + 1);
  const unsigned offset = message.field(11, 0) * place::register_size;
  const bool write = message.field(17, 17);
  if (offset + size > message.group.scratch_size) throw Fault("scratch space has no byte ", offset + size - 1);
  message.expect_lengths(write ? size : 0, write ? 0 : size);
  Group& group = message.group;
  (write ? group.counters.bytes_written : group.counters.bytes_read) += size;
  uint8_t* bytes =
      group.memory.at(group.bases.general + (message.header_dword(5) & ~1023U) + offset, size, Memory::Use::state);

  for (unsigned at = 0; at < size; at += 4) {
    if (!moves_dword(message, at, message.field(16, 16))) continue;
    write ? std::memcpy(bytes + at, &message.body[at], 4) : std::memcpy(&message.response[at], bytes + at, 4);
  }
}

void scattered_bytes(const Message& message, const Addresses& addresses, unsigned size, bool write) {
  if (size > 4) throw Fault("reserved data size");
  const Buffer buffer(message, addresses.wide);
  addresses.expect_data(4 * addresses.lanes, write);
  const uint32_t global_offset = message.header ? message.header_dword(2) : 0;
  message.for_each_lane(addresses.lanes, [&](unsigned lane) {
    if (!write) message.output(addresses.lanes, 0, lane, undefined_bytes);
    const uint64_t offset = addresses[lane] + global_offset;
    if (size == 1) buffer.transfer<1>(message, write, offset, addresses.size(), 4 * lane);
    if (size == 2) buffer.transfer<2>(message, write, offset, addresses.size(), 4 * lane);
    if (size == 4) buffer.transfer<4>(message, write, offset, addresses.size(), 4 * lane);
  });
}

void scattered_dwords(const Message& message, bool write) {
  const Addresses addresses{message, message.field(8, 8) ? 16U : 8U, false};
  const Buffer buffer(message, false);
  addresses.expect_data(4 * addresses.lanes, write);
  const uint32_t global_offset = message.header ? message.header_dword(2) : 0;
  message.for_each_lane(addresses.lanes, [&](unsigned lane) {
    buffer.transfer<4>(message, write, 4 * (addresses[lane] + global_offset), addresses.size(), 4 * lane);
  });
}

void wide_scattered(const Message& message, bool write) {
  const Addresses addresses{message, message.field(12, 12) ? 16U : 8U, true};
  const unsigned count = 1 << message.field(11, 10);
  if (message.field(9, 8) == 0) return scattered_bytes(message, addresses, count, write);
  const unsigned size = 2 << message.field(9, 8);
  const Buffer buffer(message, true);
  addresses.expect_data(size * count * addresses.lanes, write);
  message.for_each_lane(addresses.lanes, [&](unsigned lane) {
    for (unsigned at = 0; at < size * count; at += 4) {
      buffer.transfer<4>(message, write, aligned(addresses[lane], 4) + at, addresses.size(),
                         (at / size * addresses.lanes + lane) * size + at % size);
    }
  });
}

/// A header's last dword masks the lanes of untyped and typed messages.
Message with_sample_mask(Message message) {
  if (message.header) message.enabled &= message.header_dword(7);
  return message;
}

void untyped(const Message& whole, bool wide, bool write) {
  const Message message = with_sample_mask(whole);
  const unsigned mode = message.field(13, 12);
  if (mode != 1 && mode != 2) throw Fault("the simulator has untyped messages only as SIMD8 and SIMD16");
  const Addresses addresses{message, mode == 1 ? 16U : 8U, wide};
  const unsigned channels = ~message.field(11, 8) & 15;
  if (write && (channels & (channels + 1))) throw Fault("an untyped write's channels must start at red, with no gap");
  const Buffer buffer(message, wide);
  addresses.expect_data(4 * addresses.lanes * std::popcount(channels), write);
  message.for_each_lane(addresses.lanes, [&](unsigned lane) {
    const uint64_t address = aligned(addresses[lane], 4);
    for (unsigned rest = channels, slot = 0; rest; rest &= rest - 1, ++slot) {
      buffer.transfer<4>(message, write, address + 4 * std::countr_zero(rest), addresses.size(),
                         4 * (slot * addresses.lanes + lane));
    }
  });
}

// clang-format off
enum AtomicOperation : uint8_t {
  atomic_and = 1, atomic_or, atomic_xor, atomic_mov, atomic_inc, atomic_dec, atomic_add, atomic_sub, atomic_reverse_sub,
  atomic_imax, atomic_imin, atomic_umax, atomic_umin, atomic_compare_write, atomic_predec,
};
// clang-format on

template <class T>
T apply_atomic(unsigned operation, T old, T a, T b) {
  switch (operation) {
    case atomic_and: return old & a;
    case atomic_or: return old | a;
    case atomic_xor: return old ^ a;
    case atomic_mov: return a;
    case atomic_inc: return old + 1;
    case atomic_dec:
    case atomic_predec: return old - 1;
    case atomic_add: return old + a;
    case atomic_sub: return old - a;
    case atomic_reverse_sub: return a - old;
    case atomic_imax: return std::max<std::make_signed_t<T>>(old, a);
    case atomic_imin: return std::min<std::make_signed_t<T>>(old, a);
    case atomic_umax: return std::max(old, a);
    case atomic_umin: return std::min(old, a);
    case atomic_compare_write: return old == a ? b : old;
    default: throw Fault("the simulator has no atomic operation ", operation);
  }
}

/// T is the type of the data.
template <class T>
void untyped_atomic(const Message& whole, bool wide) {
  const Message message = with_sample_mask(whole);
  const Addresses addresses{message, wide || message.field(12, 12) ? 8U : 16U, wide};
  const unsigned operation = message.field(11, 8);
  const bool returns = message.field(13, 13);
  const bool counts = operation == atomic_inc || operation == atomic_dec || operation == atomic_predec;
  const unsigned operands = counts ? 0 : operation == atomic_compare_write ? 2 : 1;
  const size_t slot_size = sizeof(T) * addresses.lanes;
  message.expect_lengths(addresses.size() + slot_size * operands, returns ? slot_size : 0);
  if (wide && message.field(7, 0) == shared_local) throw Fault("local memory has no 64-bit addresses");
  const Buffer buffer(message, wide);
  message.for_each_lane(addresses.lanes, [&](unsigned lane) {
    const auto operand = [&](unsigned i) {
      return i < operands ? load<T>(&message.body[addresses.size() + i * slot_size + lane * sizeof(T)]) : 0;
    };
    uint8_t* bytes = buffer.at(aligned(addresses[lane], sizeof(T)), sizeof(T), true);
    const T old = bytes ? load<T>(bytes) : 0;
    if (bytes) store(bytes, apply_atomic<T>(operation, old, operand(0), operand(1)));
    if (returns) store<T>(&message.response[lane * sizeof(T)], old - (operation == atomic_predec));
  });
}

}  // namespace

void constant_cache_message(const Message& message) {
  if (message.field(18, 14) > 3) throw Fault("unknown constant cache message ", message.field(18, 14));
  data_port_0_message(message);
}

void data_port_0_message(const Message& message) {
  if (message.field(18, 18)) return scratch_block(message);
  const unsigned type = message.field(17, 14);
  const bool write = type >= 8;
  const bool has_untyped = message.group.chip.version == 70;
  switch (type) {
    case 0:
    case 8: return oword_block(message, uint64_t{message.header_dword(2)} * 16, false, write);
    case 1: return oword_block(message, message.header_dword(2), false, false);
    case 3:
    case 11: return scattered_dwords(message, write);
    case 4:
    case 12:
      return scattered_bytes(message, {message, message.field(8, 8) ? 16U : 8U, false}, 1 << message.field(11, 10),
                             write);
    case 5:
    case 13:
      if (has_untyped) return untyped(message, false, write);
      break;
    case 6:
      if (has_untyped) return untyped_atomic<uint32_t>(message, false);
      break;
    case 7: return;  // A fence: each message here is complete before the next starts.
  }
  throw Fault("unknown data port 0 message ", type);
}

void data_port_1_message(const Message& message) {
  const unsigned type = message.field(18, 14);
  if (type >= 0x10 && message.group.chip.version < 80) throw Fault("Gen7.5 has no 64-bit addresses");
  switch (type) {
    case 0x01:
    case 0x09: return untyped(message, false, type == 0x09);
    case 0x02: return untyped_atomic<uint32_t>(message, false);
    case 0x04:
    case 0x0a: return media_block_message(message, type == 0x0a);
    case 0x05:
    case 0x0d: return typed_message(message, type == 0x0d);
    case 0x10:
    case 0x1a: return wide_scattered(message, type == 0x1a);
    case 0x11:
    case 0x19: return untyped(message, true, type == 0x19);
    case 0x12:
      return message.field(12, 12) ? untyped_atomic<uint64_t>(message, true) : untyped_atomic<uint32_t>(message, true);
    case 0x14:
    case 0x15: return wide_block(message, type == 0x15);
    default: throw Fault("unknown data port 1 message ", type);
  }
}

}  // namespace cruller::sim
