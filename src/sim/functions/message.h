// What a thread sends to a shared function, and the state that the functions see.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "sim/chance.h"
#include "sim/errata.h"
#include "sim/eu/float_mode.h"
#include "sim/eu/thread.h"
#include "sim/functions/state.h"

namespace cruller::sim {

struct BaseAddresses {
  uint64_t general = 0;
  uint64_t surface = 0;
  uint64_t dynamic = 0;
  uint64_t indirect = 0;
  uint64_t instruction = 0;
  uint64_t general_size = 0;
};

/// A write that a thread has sent, and that no other thread sees yet.
struct PostedWrite {
  uint32_t ip;
  uint8_t function;
  uint32_t descriptor;
  uint32_t enabled;
  uint32_t size;
  std::array<uint8_t, 30 * place::register_size> payload;
};

/// The thread group that is running.
struct Group {
  const Chip& chip;
  Memory& memory;
  Counters& counters;
  const Tracer& tracer;
  Chance& chance;
  BaseAddresses bases;
  uint32_t binding_table = 0;
  uint32_t sampler_table = 0;
  uint32_t scratch_size = 0;
  bool has_barrier = false;
  bool may_flush_sampler = false;  ///< L3SQCREG4 is set as WaDisableLSQCROPERFforOCL says.

  std::vector<Thread> threads{};
  std::vector<std::vector<PostedWrite>> posted{};  ///< Of each thread, oldest first.
  std::vector<uint8_t> local_memory{};
  uint32_t id_in_subslice = 0;  ///< Names its barrier, and on Haswell its local memory.
  unsigned threads_at_barrier = 0;
  FloatMode float_mode{};

  const Surface& surface(unsigned index);
  const Sampler& sampler(unsigned index);
  std::vector<std::optional<Surface>> surfaces{};
  std::array<std::optional<Sampler>, 16> samplers{};
};

struct Message {
  Thread& thread;
  Group& group;
  uint32_t descriptor;
  uint32_t enabled;               ///< Lanes, from bit 0.
  const uint8_t* header;          ///< Null if there is none.
  std::span<const uint8_t> body;  ///< The payload after the header.
  std::span<uint8_t> response;

  uint32_t field(unsigned high, unsigned low) const { return bits(descriptor, high, low); }
  uint32_t header_dword(unsigned index) const;
  /// Throws Fault unless the descriptor's lengths, in bytes and without the header, are these.
  void expect_lengths(size_t body_size, size_t response_size) const;

  uint32_t input(unsigned lanes, unsigned slot, unsigned lane) const {
    return load<uint32_t>(&body[4 * (slot * lanes + lane)]);
  }
  void output(unsigned lanes, unsigned slot, unsigned lane, uint32_t value) const {
    store(&response[4 * (slot * lanes + lane)], value);
  }

  template <class Visit>
  [[gnu::always_inline]] void for_each_lane(unsigned lanes, const Visit& visit) const {
    for (uint32_t rest = enabled & low_mask(lanes); rest; rest &= rest - 1) visit(__builtin_ctz(rest));
  }
};

void execute_send(Thread& thread, const Instruction& in, Group& group);
void land_posted_writes(Thread& thread, Group& group);

void sampler_message(const Message& message);
void data_port_0_message(const Message& message);
void data_port_1_message(const Message& message);
void atomic_message(const Message& message, bool wide_addresses);
void constant_cache_message(const Message& message);
/// Typed reads and writes, whose descriptors are alike on the render cache (Gen7) and data port 1.
void typed_message(const Message& message, bool write);
void media_block_message(const Message& message, bool write);

}  // namespace cruller::sim
