#pragma once

#include <algorithm>

#include "sim/chip.h"
#include "sim/simulator.h"
#include "sim/support.h"

namespace cruller::sim {

/// Keeps one batch's time, and resets it as soon as Linux 6.1 could, with a desktop that always wants the GPU.
class Watchdog {
 public:
  Watchdog(const Chip& chip, Counters& counters) : chip_(chip), counters_(counters) {}

  void pass(uint64_t nanoseconds) {
    counters_.nanoseconds += nanoseconds;
    counters_.longest_batch_ns = std::max(counters_.longest_batch_ns, running_ += nanoseconds);
    unyielding_ += nanoseconds;
    if (chip_.version >= 90 && unyielding_ > preempt_timeout) throw Fault("the batch cannot be preempted for 640 ms");
    if (chip_.version < 90 && running_ > heartbeat_interval) throw Fault("the batch misses i915's heartbeat of 2.5 s");
    if (running_ > request_timeout) throw Fault("the batch runs for longer than i915's 20 s");
  }
  /// Another context could have the GPU here.
  void yield() { unyielding_ = 0; }

 private:
  static constexpr uint64_t preempt_timeout = 640'000'000;
  static constexpr uint64_t heartbeat_interval = 2'500'000'000;
  static constexpr uint64_t request_timeout = 20'000'000'000;

  const Chip& chip_;
  Counters& counters_;
  uint64_t running_ = 0;
  uint64_t unyielding_ = 0;
};

}  // namespace cruller::sim
