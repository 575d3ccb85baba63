#pragma once

#include <cstddef>
#include <memory>

#include "common/memory_limits.h"

namespace cruller {

/// Memory of the host, with whatever must be done to give it back.
using HostMemory = std::shared_ptr<std::byte>;

inline constexpr size_t host_alignment = 128;

enum class Placement {
  anywhere,
  own_pages,  ///< It starts a page and shares none, so a GPU may map it.
  low_pages,  ///< The same, between 1 and 2 GiB.
};

/// Zeroed memory, with slack on both sides. Throws ClError.
HostMemory allocate_host_memory(size_t size, Placement placement = Placement::anywhere);

struct ReusedMemory {
  HostMemory memory;
  bool has_leftovers = false;
};
/// The same, but all except the slack may still hold what an earlier object of this process did.
ReusedMemory reuse_host_memory(size_t size, Placement placement);

/// Zeroes it, on several threads if it is large.
void clear_host_memory(std::byte* start, size_t size);

/// Memory that stays the host's to free.
inline HostMemory borrow_host_memory(void* address) { return {HostMemory(), static_cast<std::byte*>(address)}; }

/// Whether a descriptor was opened for writing. V4L2 and Intel's media driver export dma-bufs that are not.
bool is_writable_file(int descriptor);
/// A shared mapping of a dma-buf or any other file, which can be written if the descriptor can. It does not need the
/// descriptor to stay open. Throws ClError.
HostMemory map_host_memory(int descriptor, size_t size);

/// An aligned block that grows and is reused. Growing loses what it held.
class Arena {
 public:
  std::byte* reserve(size_t size) {
    if (size > size_ || !memory_) {
      memory_.reset();
      memory_ = allocate_host_memory(size);
      size_ = size;
    }
    return memory_.get();
  }

 private:
  HostMemory memory_;
  size_t size_ = 0;
};

}  // namespace cruller
