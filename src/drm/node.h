#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace cruller::drm {

/// An open render node: the kernel's, or the simulator's.
class Node {
 public:
  virtual ~Node() = default;

  /// Returns 0 or an `errno` value.
  virtual int ioctl(unsigned long request, void* argument) = 0;

  /// The same, repeating a request that was only interrupted.
  int retry(unsigned long request, void* argument);

  // Only a simulator has the rest.
  struct Tally {
    uint64_t instructions = 0;
    uint64_t sends = 0;
    uint64_t bytes = 0;
  };
  virtual bool simulated() const { return false; }
  virtual Tally tally() const { return {}; }
  /// Why the latest batch was stopped or refused.
  virtual std::string last_fault() const { return {}; }
};

/// Null if there is no such file. Throws Error, with what to do, if it cannot be opened.
std::unique_ptr<Node> open_node(const std::string& path);
/// Throws Error if there is no such chip, or the host was linked without Cruller::simulator.
std::unique_ptr<Node> open_simulated_node(std::string_view chip);

}  // namespace cruller::drm
