// The simulator's interface: an open i915 render node, with a simulated GPU behind it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cruller::sim {

/// Totals since the node was opened.
struct Counters {
  uint64_t batches = 0;
  uint64_t walkers = 0;
  uint64_t threads = 0;
  uint64_t work_items = 0;
  uint64_t instructions = 0;  ///< Executed, sends among them.
  uint64_t sends = 0;
  uint64_t bytes_read = 0;  ///< By messages.
  uint64_t bytes_written = 0;
  uint64_t nanoseconds = 0;  ///< By the simulated clock, which serves the watchdog and is no measure of speed.
  uint64_t longest_batch_ns = 0;
};

/// How the simulated machine behaves where hardware may vary. docs/gen.md names the variable for each.
struct Conditions {
  enum class Sabotage : uint8_t { none, wrong, hang, freeze };

  /// Throws Error if a variable makes no sense.
  static Conditions from_environment();

  uint64_t seed = 1;  ///< With 0, threads run in order, writes land at once and the sampler has no cache.
  uint64_t instruction_ns = 1;
  Sabotage sabotage = Sabotage::none;
  std::string victim{};       ///< The mnemonic of the instructions that are sabotaged.
  uint32_t waived = 0;        ///< A bit for each Erratum.
  std::string census_file{};  ///< Gets the form of each instruction of each kernel that runs.
};

/// One field of a command, or of the state that a walker uses, named as in Intel's manual.
struct TracedField {
  std::string_view structure;  ///< Such as `PIPE_CONTROL` or `INTERFACE_DESCRIPTOR_DATA`.
  std::string_view name;       ///< Empty, once, at the start of each structure.
  uint64_t value = 0;
};

/// An Injector's answer that makes EXECBUFFER2 succeed and its batch hang. Other ioctls ignore it.
inline constexpr int inject_hang = -1;

/// Asked before each ioctl. Returns 0 to let it run, an `errno` value to fail it with, or `inject_hang`.
using Injector = std::function<int(unsigned long request)>;

/// Safe to call from any thread. A batch runs inside EXECBUFFER2, on the caller's thread.
///
/// A batch that breaks a rule of the hardware ends as a hang does under i915: the ioctl succeeds, the rest of the batch
/// is dropped, and GET_RESET_STATS counts it in its context's `batch_active`. `last_fault` then says what and where.
class Simulator {
 public:
  /// Null if there is no such chip. Each is a client of its own, with the conditions that the environment sets.
  static std::unique_ptr<Simulator> open(std::string_view chip);
  /// One of each design. `open` also takes the smaller sizes of chip.h.
  static std::vector<std::string_view> chip_names();
  virtual ~Simulator() = default;

  /// As the system call: 0, or -1 with `errno` set. The caller unmaps what GEM_MMAP returns.
  virtual int ioctl(unsigned long request, void* argument) = 0;
  /// As `mmap` of the node, at an offset from GEM_MMAP_OFFSET or GEM_MMAP_GTT. The caller unmaps it with `munmap`.
  virtual void* map(size_t size, uint64_t offset) = 0;

  virtual Counters counters() const = 0;
  /// Why the latest batch was stopped or refused; empty if none has been.
  virtual std::string last_fault() const = 0;
  /// Buffer objects, contexts and sync objects that are still open.
  virtual size_t open_handles() const = 0;

  virtual void set_conditions(const Conditions& conditions) = 0;
  virtual void set_injector(Injector injector) = 0;
  virtual void set_tracer(std::function<void(const TracedField&)> tracer) = 0;
};

/// DMA_BUF_IOCTL_SYNC, of a file that may stand for a dma-buf. False if no simulator of this process has it.
bool sync_shared_file(int descriptor);

}  // namespace cruller::sim
