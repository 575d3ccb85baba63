// What a queue asks of a device. Every argument has been checked, and a command keeps alive all that it names.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "common/program_binary.h"
#include "runtime/memory.h"

namespace cruller {

/// An executable that a device has loaded, with its program-scope variables.
class Module : public Counted {
 public:
  explicit Module(std::shared_ptr<const ProgramBinary> binary) : binary_(std::move(binary)) {}
  const ProgramBinary& binary() const { return *binary_; }

  std::string facts;  ///< Empty unless it is a variant. Set before its first launch.

 private:
  std::shared_ptr<const ProgramBinary> binary_;
};

/// Where a box of bytes starts, and how its rows and slices lie.
struct Place {
  Ref<Memory> memory;    ///< Null for the host's own memory.
  uintptr_t offset = 0;  ///< In `memory`, or else the host's address.
  size_t row_pitch = 0;
  size_t slice_pitch = 0;

  /// From the first byte of a box of `extent` to the end of its last.
  size_t span(const Size3& extent) const {
    return volume(extent) == 0 ? 0 : extent[0] + (extent[1] - 1) * row_pitch + (extent[2] - 1) * slice_pitch;
  }
  bool is_packed(const Size3& extent) const {
    return (extent[1] == 1 || row_pitch == extent[0]) && (extent[2] == 1 || slice_pitch == extent[0] * extent[1]);
  }
  /// How a command that writes such a box uses its span.
  Use use_as_target(const Size3& extent) const { return is_packed(extent) ? Use::overwrite : Use::update; }
};

inline Place host_place(const void* pointer, size_t row_pitch = 0, size_t slice_pitch = 0) {
  return {nullptr, reinterpret_cast<uintptr_t>(pointer), row_pitch, slice_pitch};
}

/// Every read, write and copy, of buffers and images alike.
struct Copy {
  Place from;
  Place to;
  Size3 extent;  ///< Bytes, rows, slices.
};

struct Fill {
  Place to;
  Size3 extent;         ///< Bytes, rows, slices.
  std::string pattern;  ///< Its size is a power of two up to 128, and divides a row.
};

/// Unused dimensions have size 1 and offset 0. The last group of a dimension may be smaller than the rest.
struct Range {
  unsigned dimensions = 1;
  Size3 offset{0, 0, 0};
  Size3 global{1, 1, 1};
  Size3 group{1, 1, 1};
};

/// A memory object that is a kernel's argument. The device writes its address or handle into the argument block.
struct Binding {
  uint32_t arg = 0;
  Use use = Use::update;
  Ref<Memory> memory;
  size_t offset = 0;  ///< Of a pointer into shared virtual memory.
};

/// Is told of a launch when it has been started or run.
class LaunchMeter : public Counted {
 public:
  /// `nanoseconds` is 0 if the device runs launches behind the host's back.
  virtual void charge(uint32_t account, uint64_t work_items, uint64_t nanoseconds) noexcept = 0;
};

struct Launch {
  Ref<Module> module;
  uint32_t kernel_index = 0;
  Range range;
  std::string args;  ///< The argument block, complete but for the bindings.
  std::vector<Binding> bindings;
  std::vector<Ref<Memory>> reachable;  ///< Shared virtual memory that the kernel may reach through pointers.
  size_t local_memory_size = 0;        ///< The kernel's own and its arguments'.
  Ref<LaunchMeter> meter{};
  uint32_t account = 0;

  const KernelInfo& kernel() const { return module->binary().kernels[kernel_index]; }
  /// Whether no byte that may be written is reached through two of the bindings.
  bool has_apart_memory() const;
};

/// Runs on the host once the device has finished all earlier commands of the queue: maps, native kernels and the like.
using HostTask = std::function<void()>;

struct Recording;
/// A command buffer's commands, which never change once they have been enqueued.
struct Replay {
  std::shared_ptr<const Recording> recording;
  std::shared_ptr<void> pending;  ///< Its owner counts these.
};

/// Markers and barriers have no work.
using Command = std::variant<std::monostate, Copy, Fill, Launch, HostTask, Replay>;

/// What a device keeps from one replay of a command buffer to the next, whatever updates come between.
class ReplayState {
 public:
  virtual ~ReplayState() = default;
};

struct Recording {
  std::vector<Command> commands;
  std::shared_ptr<ReplayState> state;  ///< Null if the device keeps none.
};

}  // namespace cruller
