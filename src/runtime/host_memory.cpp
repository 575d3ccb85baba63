#include "runtime/host_memory.h"

#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "runtime/arithmetic.h"
#include "runtime/opencl.h"
#include "runtime/system.h"

namespace cruller {
namespace {

constexpr size_t huge_page_size = size_t{2} << 20;
constexpr size_t smallest_mapping = size_t{128} << 10;

std::byte* align_pointer(void* pointer, size_t alignment) {
  return reinterpret_cast<std::byte*>(round_up(reinterpret_cast<uintptr_t>(pointer), alignment));
}

/// Buffers that start at the same place in a page fight for the same cache sets, and stores to one stall loads from
/// the next. So each starts somewhere else.
size_t next_stagger() {
  static constinit std::atomic<unsigned> turn = 0;
  return turn.fetch_add(1, std::memory_order_relaxed) % 16 * 9 * host_alignment;
}

}  // namespace

HostMemory allocate_host_memory(size_t size, Placement placement) {
  const bool own_pages = placement != Placement::anywhere;
  constexpr cl_int code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  require(size < SIZE_MAX / 2, code, "cannot allocate ", size, " bytes");
  if (size < smallest_mapping && !own_pages) {
    // A GPU gives whole pages, and kernels that overrun a small buffer have never been told.
    void* block = std::calloc(1, round_up(size, page_size) + 2 * host_slack + host_alignment);
    require(block, code, "cannot allocate ", size, " bytes: out of memory");
    return {align_pointer(block, host_alignment) + host_slack, [block](std::byte*) { std::free(block); }};
  }

  const size_t before = page_size + (own_pages ? 0 : next_stagger());
  const size_t used = round_up(before + size + page_size, page_size);
  const bool huge = used >= huge_page_size;
  const size_t length = used + (huge ? huge_page_size : 0);
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (placement == Placement::low_pages ? MAP_32BIT : 0);
  void* mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (mapping == MAP_FAILED) fail(code, "cannot allocate ", size, " bytes: ", std::strerror(errno));
  std::byte* start = align_pointer(mapping, huge ? huge_page_size : page_size);
  if (huge) madvise(start, used, MADV_HUGEPAGE);
  return {start + before, [mapping, length](std::byte*) { munmap(mapping, length); }};
}

HostMemory map_host_memory(int descriptor, size_t size) {
  const size_t length = round_up(size, page_size) + 2 * page_size;
  void* slack = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (slack == MAP_FAILED) fail(CL_OUT_OF_HOST_MEMORY, "cannot map ", size, " bytes: ", std::strerror(errno));
  HostMemory memory(static_cast<std::byte*>(slack) + page_size, [slack, length](std::byte*) { munmap(slack, length); });
  if (mmap(memory.get(), size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor, 0) == MAP_FAILED) {
    fail(CL_INVALID_VALUE, "cannot map file descriptor ", descriptor, " to read and write: ", std::strerror(errno));
  }
  return memory;
}

}  // namespace cruller
