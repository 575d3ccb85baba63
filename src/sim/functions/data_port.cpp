// Reads and writes by byte address, and which message each descriptor of the data ports names.
#include <algorithm>
#include <bit>

#include "sim/functions/buffer.h"

namespace cruller::sim {
namespace {

constexpr uint32_t undefined_bytes = 0xcdcdcdcd;
/// The 16 bits of the execution mask cover two registers of a block, and then repeat.
bool moves_dword(const Message& message, unsigned at, bool by_channel) {
  const unsigned channel = at / 4 % 16;
  return message.enabled & (by_channel ? 1 << channel : 15 << channel / 4 * 4);
}

void block(const Message& message, bool wide, uint64_t offset, unsigned size, unsigned start, bool write) {
  Buffer buffer(message, wide, write);
  message.expect_lengths(write ? size : 0, write ? 0 : size);
  for (unsigned at = 0; at < size; at += 4) {
    if (moves_dword(message, start + at, write)) buffer.transfer<4>(offset + at, 0, start + at);
  }
}

void oword_block(const Message& message, uint64_t offset, bool wide, bool write) {
  const unsigned code = message.field(10, 8);
  if (code > 4) throw Fault("reserved block size");
  block(message, wide, aligned(offset, 4), code < 2 ? 16 : 8 << code, code == 1 ? 16 : 0, write);
}

void wide_block(const Message& message, bool write) {
  const uint64_t address = message.header_dword(0) | uint64_t{message.header_dword(1)} << 32;
  if (message.field(12, 11) != 3) return oword_block(message, address, true, write);
  block(message, true, aligned(address, 32), 32 << (message.field(10, 8) - 1), 0, write);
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
  const unsigned surface = message.field(7, 0);
  keep_to(Erratum::stateless_bytes, message.group.chip,
          addresses.wide || (surface != stateless && surface != stateless_incoherent));
  Buffer buffer(message, addresses.wide, write);
  addresses.expect_data(4 * addresses.lanes, write);
  const uint32_t global_offset = message.header ? message.header_dword(2) : 0;
  message.for_each_lane(addresses.lanes, [&](unsigned lane) {
    if (!write) message.output(addresses.lanes, 0, lane, undefined_bytes);
    const uint64_t offset = addresses[lane] + global_offset;
    if (size == 1) buffer.transfer<1>(offset, addresses.size(), 4 * lane);
    if (size == 2) buffer.transfer<2>(offset, addresses.size(), 4 * lane);
    if (size == 4) buffer.transfer<4>(offset, addresses.size(), 4 * lane);
  });
}

void scattered_dwords(const Message& message, bool write) {
  const Addresses addresses{message, message.field(8, 8) ? 16U : 8U, false};
  Buffer buffer(message, false, write);
  addresses.expect_data(4 * addresses.lanes, write);
  const uint32_t global_offset = message.header ? message.header_dword(2) : 0;
  message.for_each_lane(addresses.lanes, [&](unsigned lane) {
    buffer.transfer<4>(4 * (addresses[lane] + global_offset), addresses.size(), 4 * lane);
  });
}

void wide_scattered(const Message& message, bool write) {
  const Addresses addresses{message, message.field(12, 12) ? 16U : 8U, true};
  const unsigned count = 1 << message.field(11, 10);
  if (message.field(9, 8) == 0) return scattered_bytes(message, addresses, count, write);
  const unsigned size = 2 << message.field(9, 8);
  Buffer buffer(message, true, write);
  addresses.expect_data(size * count * addresses.lanes, write);
  message.for_each_lane(addresses.lanes, [&](unsigned lane) {
    for (unsigned at = 0; at < size * count; at += 4) {
      buffer.transfer<4>(aligned(addresses[lane], 4) + at, addresses.size(),
                         (at / size * addresses.lanes + lane) * size + at % size);
    }
  });
}

template <bool wide, bool write>
void untyped_as(const Message& whole) {
  const Message message = with_sample_mask(whole);
  const unsigned mode = message.field(13, 12);
  if (mode != 1 && mode != 2) throw Fault("the simulator has untyped messages only as SIMD8 and SIMD16");
  const Addresses addresses{message, mode == 1 ? 16U : 8U, wide};
  const unsigned channels = ~message.field(11, 8) & 15;
  if (write && (channels & (channels + 1))) throw Fault("an untyped write's channels must start at red, with no gap");
  Buffer buffer(message, wide, write);
  addresses.expect_data(4 * addresses.lanes * std::popcount(channels), write);
  for (unsigned rest = channels, slot = 0; rest; rest &= rest - 1, ++slot) {
    const unsigned within = 4 * std::countr_zero(rest);
    message.for_each_lane(addresses.lanes, [&](unsigned lane) {
      buffer.transfer<4>(aligned(addresses[lane], 4) + within, addresses.size(), 4 * (slot * addresses.lanes + lane));
    });
  }
}

/// Most of a kernel's sends are these, so each form has a loop of its own.
void untyped(const Message& message, bool wide, bool write) {
  if (wide) return write ? untyped_as<true, true>(message) : untyped_as<true, false>(message);
  write ? untyped_as<false, true>(message) : untyped_as<false, false>(message);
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
      if (has_untyped) return atomic_message(message, false);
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
    case 0x02: return atomic_message(message, false);
    case 0x04:
    case 0x0a: return media_block_message(message, type == 0x0a);
    case 0x05:
    case 0x0d: return typed_message(message, type == 0x0d);
    case 0x10:
    case 0x1a: return wide_scattered(message, type == 0x1a);
    case 0x11:
    case 0x19: return untyped(message, true, type == 0x19);
    case 0x12: return atomic_message(message, true);
    case 0x14:
    case 0x15: return wide_block(message, type == 0x15);
    default: throw Fault("unknown data port 1 message ", type);
  }
}

}  // namespace cruller::sim
