#include "runtime/host_memory.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "runtime/arithmetic.h"
#include "runtime/opencl.h"
#include "runtime/system.h"
#include "runtime/thread_pool.h"

namespace cruller {
namespace {

constexpr size_t huge_page_size = size_t{2} << 20;
constexpr size_t smallest_mapping = size_t{128} << 10;

std::byte* align_pointer(void* pointer, size_t alignment) {
  return reinterpret_cast<std::byte*>(round_up(reinterpret_cast<uintptr_t>(pointer), alignment));
}

constexpr size_t stagger_step = 9 * host_alignment;
constexpr unsigned stagger_count = 16;

/// Buffers that start at the same place in a page fight for the same cache sets, and stores to one stall loads from
/// the next. So each starts somewhere else.
size_t next_stagger() {
  static constinit std::atomic<unsigned> turn = 0;
  return turn.fetch_add(1, std::memory_order_relaxed) % stagger_count * stagger_step;
}

struct Pages {
  void* mapping = nullptr;
  size_t mapped = 0;
  std::byte* start = nullptr;  ///< Of the part that is used.
  size_t size = 0;

  void unmap() const { munmap(mapping, mapped); }
};

void* map_low(size_t size) {
  constexpr int access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_ANONYMOUS;
#ifdef __x86_64__
  return mmap(nullptr, size, access, flags | MAP_32BIT, -1, 0);
#else
  constexpr uintptr_t low = uintptr_t{1} << 30, step = uintptr_t{64} << 10;
  for (uintptr_t hint = low; hint + size <= 2 * low; hint += round_up(size, step)) {
    void* mapping = mmap(reinterpret_cast<void*>(hint), size, access, flags, -1, 0);
    if (mapping == MAP_FAILED || mapping == reinterpret_cast<void*>(hint)) return mapping;
    munmap(mapping, size);
  }
  errno = ENOMEM;
  return MAP_FAILED;
#endif
}

Pages map_pages(size_t size, Placement placement) {
  const bool huge = size >= huge_page_size;
  const size_t mapped = size + (huge ? huge_page_size : 0);
  void* mapping = placement == Placement::low_pages
                      ? map_low(mapped)
                      : mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "cannot allocate ", size, " bytes: ", std::strerror(errno));
  std::byte* start = align_pointer(mapping, huge ? huge_page_size : page_size);
  if (huge) madvise(start, size, MADV_HUGEPAGE);
  return {mapping, mapped, start, size};
}

/// The last few blocks that were freed. Libraries make and release the same temporaries for each frame, and faulting
/// in a fresh page takes many times as long as clearing an old one.
///
/// Nobody waits for the lock, so a fork that catches it held only leaves the child with no spares.
class Spares {
 public:
  /// Pages of just this size, or none.
  Pages take(size_t size) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    for (size_t i = lock ? count_ : 0; i-- > 0;) {
      if (blocks_[i].size == size) return remove(i);
    }
    return {};
  }

  void keep(const Pages& pages) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || pages.size > most_bytes / 4 * 3) return pages.unmap();
    while (count_ == blocks_.size() || bytes_ + pages.size > most_bytes) remove(0).unmap();
    blocks_[count_++] = pages;
    bytes_ += pages.size;
  }

 private:
  static constexpr size_t most_bytes = size_t{64} << 20;

  Pages remove(size_t index) {
    const Pages pages = blocks_[index];
    std::shift_left(blocks_.begin() + index, blocks_.begin() + count_--, 1);
    bytes_ -= pages.size;
    return pages;
  }

  std::mutex mutex_;
  std::array<Pages, 32> blocks_;  ///< The oldest first.
  size_t count_ = 0;
  size_t bytes_ = 0;
};

constinit Spares spares;

}  // namespace

// Each thread takes the share that it will probably take of a launch.
void clear_host_memory(std::byte* start, size_t size) {
  constexpr size_t piece = size_t{256} << 10, worth_sharing = 4 * piece;
  if (size < worth_sharing) return static_cast<void>(std::memset(start, 0, size));
  parallel_for(divide_up(size, piece), [&](size_t index, unsigned) {
    std::memset(start + index * piece, 0, std::min(piece, size - index * piece));
  });
}

HostMemory allocate_host_memory(size_t size, Placement placement) {
  ReusedMemory reused = reuse_host_memory(size, placement);
  if (reused.has_leftovers) clear_host_memory(reused.memory.get(), size);
  return std::move(reused.memory);
}

ReusedMemory reuse_host_memory(size_t size, Placement placement) {
  const bool own_pages = placement != Placement::anywhere;
  constexpr cl_int code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  require(size < SIZE_MAX / 2, code, "cannot allocate ", size, " bytes");
  if (size < smallest_mapping && !own_pages) {
    // A GPU gives whole pages, and kernels that overrun a small buffer have never been told.
    void* block = std::calloc(1, round_up(size, page_size) + 2 * host_slack + host_alignment);
    require(block, code, "cannot allocate ", size, " bytes: out of memory");
    return {{align_pointer(block, host_alignment) + host_slack, [block](std::byte*) { std::free(block); }}};
  }

  if (own_pages) {
    // A GPU with memory of its own may never touch these, so fresh ones are the cheapest.
    const size_t page = host_page_size();
    const Pages pages = map_pages(round_up(size, page) + 2 * page, placement);
    return {{pages.start + page, [pages](std::byte*) { pages.unmap(); }}};
  }
  const size_t padded = round_up(size + stagger_count * stagger_step, page_size) + 2 * page_size;
  Pages pages = spares.take(padded);
  const bool has_leftovers = pages.mapping != nullptr;
  if (!has_leftovers) pages = map_pages(padded, placement);
  const size_t before = page_size + next_stagger();
  if (has_leftovers) {
    std::memset(pages.start, 0, before);
    std::memset(pages.start + before + size, 0, padded - before - size);
  }
  return {{pages.start + before, [pages](std::byte*) { spares.keep(pages); }}, has_leftovers};
}

bool is_writable_file(int descriptor) { return (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY; }

HostMemory map_host_memory(int descriptor, size_t size) {
  const size_t page = host_page_size(), length = round_up(size, page) + 2 * page;
  void* slack = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (slack == MAP_FAILED) fail(CL_OUT_OF_HOST_MEMORY, "cannot map ", size, " bytes: ", std::strerror(errno));
  HostMemory memory(static_cast<std::byte*>(slack) + page, [slack, length](std::byte*) { munmap(slack, length); });
  const int access = PROT_READ | (is_writable_file(descriptor) ? PROT_WRITE : 0);
  if (mmap(memory.get(), size, access, MAP_SHARED | MAP_FIXED, descriptor, 0) == MAP_FAILED)
    fail(CL_INVALID_VALUE, "cannot map file descriptor ", descriptor, ": ", std::strerror(errno));
  return memory;
}

}  // namespace cruller
