// i915's interface: one open GPU, and its buffer objects.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "drm/address_space.h"
#include "drm/chip.h"
#include "drm/node.h"

namespace cruller::drm {

class Gpu;

enum class Tiling { linear, x_major, y_major };

/// A buffer object. From Gen8 it keeps one address; on Gen7 the kernel may move it, and then patches each batch.
class Object {
 public:
  Object(Gpu& gpu, uint32_t handle, uint64_t size) : gpu_(gpu), handle_(handle), size_(size) {}
  Object(const Object&) = delete;
  ~Object();

  uint32_t handle() const { return handle_; }
  uint64_t size() const { return size_; }
  uint64_t address() const { return address_.load(std::memory_order_relaxed); }
  void moved_to(uint64_t address) { address_.store(address, std::memory_order_relaxed); }
  /// Whether it must keep its address, although the kernel chose that.
  bool is_anchored() const { return anchored_; }

  // The kernel flushes the processor's caches for these, where the GPU does not share them.
  void write(uint64_t offset, std::span<const std::byte> bytes);
  void read(uint64_t offset, std::span<std::byte> bytes);
  Tiling tiling();
  /// Whether bit 6 of its tiles' addresses is swizzled.
  bool is_swizzled();

 private:
  friend Gpu;

  Gpu& gpu_;
  uint32_t handle_;
  uint64_t size_;
  std::atomic<uint64_t> address_ = 0;
  bool anchored_ = false;
};

using ObjectRef = std::shared_ptr<Object>;

/// Any thread may call it. Failures are thrown as ClError, with the request and the cause.
class Gpu {
 public:
  /// Throws Error if the node is not i915's, or the chip is not known.
  explicit Gpu(std::unique_ptr<Node> node);

  Node& node() const { return *node_; }
  const Chip& chip() const { return *chip_; }
  const Design& design() const { return chip_->design; }
  const Generation& generation() const { return design().generation; }
  uint16_t pci_id() const { return pci_id_; }
  unsigned eus() const { return eus_; }
  unsigned threads() const { return eus_ * design().threads_per_eu; }
  bool pins() const { return generation().has_own_addresses; }
  bool can_pin() const { return can_pin_; }
  bool preempts_between_groups() const { return preempts_; }
  /// Otherwise the state that one context leaves may reach a new one, of any process.
  bool isolates_contexts() const { return isolates_; }
  uint64_t ticks_to_ns(uint32_t ticks) const { return ticks * uint64_t{1'000'000'000} / timestamp_frequency_; }

  void note_hang() { has_hung_ = true; }
  /// After several hangs in a short time, i915 gives a process no more contexts.
  bool is_banned() const;

  /// Returns 0 or an `errno` value, having repeated a request that was only interrupted.
  int try_call(unsigned long request, void* argument) const { return node_->retry(request, argument); }
  void call(unsigned long request, void* argument, const char* purpose) const;
  /// For requests that give something back, which must not be lost to a passing failure.
  void insist(unsigned long request, void* argument) const noexcept;

  /// Zeroed pages of the kernel's.
  ObjectRef create(uint64_t size);
  /// Whole pages of the host's, which the GPU snoops. Null if the kernel cannot pin such memory.
  ObjectRef wrap(void* pages, uint64_t size, bool at_host_address);
  /// Null if the descriptor is no dma-buf.
  ObjectRef import(int descriptor);
  /// Gives a new object an address for life, where otherwise the kernel could move it between batches.
  void anchor(const ObjectRef& object);

 private:
  friend Object;

  std::optional<int> parameter(int name) const;
  ObjectRef place(ObjectRef object, std::optional<uint64_t> address);

  std::unique_ptr<Node> node_;
  const Chip* chip_;
  uint16_t pci_id_;
  unsigned eus_;
  bool can_pin_;
  bool preempts_;
  bool isolates_;
  unsigned timestamp_frequency_;
  std::atomic<bool> has_hung_ = false;
  std::recursive_mutex mutex_;
  AddressSpace addresses_;
  /// The kernel gives one handle for all imports of a buffer, and the first close ends it.
  std::map<uint32_t, std::weak_ptr<Object>> imports_;
  std::vector<std::weak_ptr<Object>> anchors_;
};

}  // namespace cruller::drm
