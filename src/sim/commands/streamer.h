// The render engine's command streamer.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/commands/watchdog.h"
#include "sim/functions/message.h"
#include "sim/layouts.h"

namespace cruller::sim {

/// What a hardware context keeps from one batch to the next.
struct ContextState {
  bool gpgpu_pipeline = false;
  std::optional<BaseAddresses> bases;
  std::map<uint32_t, uint32_t> registers = {{0x2580, 4}};  ///< i915 lets only commands be preempted.

  struct FrontEnd {
    uint64_t scratch_base;
    uint32_t scratch_code;
    uint32_t max_threads;
    uint32_t curbe_size;
  };
  std::optional<FrontEnd> front_end;
  std::vector<uint8_t> curbe;
  std::vector<uint8_t> interface_descriptors;
};

/// All that a batch runs with.
struct Engine {
  const Chip& chip;
  ContextState& context;
  Memory& memory;
  Counters& counters;
  const Tracer& tracer;
  const Conditions& conditions;
  Chance& chance;
  Watchdog& watchdog;
};

inline uint64_t timestamp_after(const Counters& counters, const Chip& chip) {
  return counters.nanoseconds / 10 * (chip.timestamp_frequency() / 100'000) / 1000 + 2;
}

/// Throws Fault at the first command that breaks a rule.
void run_batch(const Engine& engine, uint64_t address);
void run_walker(const Engine& engine, const Structure& walker);
/// Runs until the thread ends, waits at a barrier or has had its turn. Returns how many instructions it ran.
uint64_t run_thread(Thread& thread, Code& code, Group& group);

/// The name and the length in dwords of the command that starts with `header`. Throws Fault if there is none such.
std::pair<std::string_view, unsigned> identify_command(uint32_t header, unsigned version);

}  // namespace cruller::sim
