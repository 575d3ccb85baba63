// One submission: its commands, the state that they point to, and the objects that both name.
#pragma once

#include <i915_drm.h>

#include <span>
#include <vector>

#include "drm/gpu.h"
#include "runtime/opencl.h"

namespace cruller::drm {

/// Where a field lies in a command or a state structure.
struct Field {
  int8_t gen7_dword;  ///< -1 if those chips lack it.
  int8_t gen8_dword;
  uint8_t low_bit;
  uint8_t width;
};

/// A byte of an object, or with no object a plain number.
struct Address {
  ObjectRef object{};
  uint64_t offset = 0;
};

class Batch;

/// An object that the host fills from its start for each batch.
class Heap {
 public:
  Heap(Batch& batch, size_t capacity) : batch_(batch), capacity_(capacity) {}

  size_t room() const { return capacity_ - 4 * words_.size(); }
  Address start() const { return {object_}; }
  /// Adds zeroed bytes, and returns their offset.
  uint32_t add(size_t size, size_t alignment = 4);
  uint32_t& word(uint32_t offset) { return words_[offset / 4]; }
  /// Adds the address to the dword there. The upper half, if it has one, stays 0.
  void point(uint32_t offset, const Address& target);

 private:
  friend Batch;

  Batch& batch_;
  size_t capacity_;
  ObjectRef object_;
  std::vector<uint32_t> words_;
  std::vector<drm_i915_gem_relocation_entry> relocations_;
};

/// A command or a state structure, filled in where it lies.
class Packet {
 public:
  Packet(Heap& heap, const Generation& generation, unsigned dwords, size_t alignment)
      : heap_(heap), gen8_(generation.layout != Layout::gen7), offset_(heap.add(4 * dwords, alignment)) {}

  uint32_t offset() const { return offset_; }
  /// Each does nothing on a chip that lacks the field. A value that does not fit is an error.
  Packet& set(Field field, uint64_t value);
  /// For a field that holds the upper bits of an offset or an address. It is the last to be set in its dword.
  Packet& set_offset(Field field, uint64_t offset) { return set(field, offset >> field.low_bit); }
  Packet& point(Field field, const Address& target);

 private:
  int dword_of(Field field) const { return gen8_ ? field.gen8_dword : field.gen7_dword; }

  Heap& heap_;
  bool gen8_;
  uint32_t offset_;
};

/// The batch did not reach its end, and may be to blame.
struct Hang : ClError {
  using ClError::ClError;
};

/// Is filled, run and filled again. It has a GPU context of its own, so one queue's hang leaves the others be.
class Batch {
 public:
  explicit Batch(Gpu& gpu) : gpu_(gpu) {}
  ~Batch() { close_context(); }

  const Gpu& gpu() const { return gpu_; }
  const Design& design() const { return gpu_.design(); }
  const Generation& generation() const { return gpu_.generation(); }
  bool is_open() const { return !objects_.empty(); }
  void open();
  /// Keeps the object resident. `fixups` are places in it that hold `values`, to which its own address is added.
  void use(const ObjectRef& object, std::span<const std::pair<uint32_t, uint32_t>> fixups = {});
  /// Where the last command must write `stamp()`, to show that the batch ran to its end.
  Address stamp_address() const { return {status_}; }
  uint32_t stamp() const { return stamp_; }
  /// Where a command may write the GPU's clock.
  Address add_clock_reading() { return {status_, readings_offset + 4 * reading_count_++}; }
  /// From the latest run's reading `index` to its next.
  uint64_t elapsed_ns(size_t index) const { return gpu_.ticks_to_ns(readings_[index + 1] - readings_[index]); }

  /// Submits the batch and waits for it, for ever if the limit is negative. It is then closed, whatever happened.
  void run(int64_t limit_ns);
  void discard();

  Heap commands{*this, 64 << 10};
  Heap surfaces{*this, 64 << 10};  ///< As far as a binding table's pointer reaches.
  Heap dynamic{*this, 1 << 20};    ///< Also the indirect data.

 private:
  friend Heap;

  struct Used {
    ObjectRef object;
    std::vector<drm_i915_gem_relocation_entry> relocations{};
  };

  static constexpr size_t readings_offset = 8;  ///< After the stamp. `commands` is full before the page is.

  void submit();
  void wait(int64_t limit_ns);
  void open_context();
  void close_context();

  Gpu& gpu_;
  std::optional<uint32_t> context_;
  ObjectRef status_;
  uint32_t stamp_ = 0;
  size_t reading_count_ = 0;
  std::vector<uint32_t> readings_;
  std::map<uint32_t, Used> objects_;
};

}  // namespace cruller::drm
