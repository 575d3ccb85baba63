#include <algorithm>

#include "sim/functions/buffer.h"

namespace cruller::sim {
namespace {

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
  Buffer buffer(message, wide, true);
  message.for_each_lane(addresses.lanes, [&](unsigned lane) {
    const auto operand = [&](unsigned i) {
      return i < operands ? load<T>(&message.body[addresses.size() + i * slot_size + lane * sizeof(T)]) : 0;
    };
    uint8_t* bytes = buffer.at(aligned(addresses[lane], sizeof(T)), sizeof(T));
    const T old = bytes ? load<T>(bytes) : 0;
    if (bytes) store(bytes, apply_atomic<T>(operation, old, operand(0), operand(1)));
    if (returns) store<T>(&message.response[lane * sizeof(T)], old - (operation == atomic_predec));
  });
}

}  // namespace

void atomic_message(const Message& message, bool wide_addresses) {
  const bool qwords = wide_addresses && message.field(12, 12);
  qwords ? untyped_atomic<uint64_t>(message, true) : untyped_atomic<uint32_t>(message, wide_addresses);
}

}  // namespace cruller::sim
