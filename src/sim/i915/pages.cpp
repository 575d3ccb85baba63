#include "sim/i915/pages.h"

#include <fcntl.h>
#include <i915_drm.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>

#include "sim/functions/state.h"
#include "sim/support.h"

namespace cruller::sim {
namespace {

/// The objects that have a file, by its inode. The inode's low bits serve as the global name.
struct SharedPages {
  std::mutex mutex;
  std::map<uint64_t, std::weak_ptr<Pages>> by_inode;
};

SharedPages& shared_pages() {
  static SharedPages& list = *new SharedPages;
  return list;
}

uint8_t* map_pages(void* place, uint64_t size, int flags, int file) {
  void* host = mmap(place, size, PROT_READ | PROT_WRITE, flags, file, 0);
  return host == MAP_FAILED ? nullptr : static_cast<uint8_t*>(host);
}

int new_file(uint64_t size) {
  const int file = memfd_create("i915-sim", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, static_cast<off_t>(size)) == 0) return file;
  close(file);
  return -1;
}

}  // namespace

std::shared_ptr<Pages> Pages::create(uint64_t size) {
  uint8_t* host = map_pages(nullptr, size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  return host ? std::make_shared<Pages>(host, size, false) : nullptr;
}

std::shared_ptr<Pages> Pages::borrow(uint8_t* user_memory, uint64_t size) {
  return std::make_shared<Pages>(user_memory, size, true);
}

std::shared_ptr<Pages> Pages::find_imported(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return nullptr;
  const std::lock_guard lock(shared_pages().mutex);
  const auto found = shared_pages().by_inode.find(status.st_ino);
  return found == shared_pages().by_inode.end() ? nullptr : found->second.lock();
}

std::shared_ptr<Pages> Pages::find_named(uint32_t name) {
  const std::lock_guard lock(shared_pages().mutex);
  for (const auto& [inode, pages] : shared_pages().by_inode) {
    if (static_cast<uint32_t>(inode) == name) return pages.lock();
  }
  return nullptr;
}

std::shared_ptr<Pages> Pages::import(int descriptor) {
  if (auto known = find_imported(descriptor)) return known;
  // A descriptor's mode binds the processor's mappings, but not the GPU's page tables.
  int file = ::open(concat("/proc/self/fd/", descriptor).c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) file = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  const uint64_t size = align_up(lseek(file, 0, SEEK_END), 4096);
  uint8_t* host = map_pages(nullptr, size, MAP_SHARED, file);
  if (!host) {
    close(file);
    return nullptr;
  }
  auto pages = std::make_shared<Pages>(host, size, false);
  pages->file_ = file;
  pages->enlist();
  return pages;
}

Pages::~Pages() {
  if (!is_borrowed) munmap(host, size);
  if (rows_) munmap(rows_, size);
  if (aperture_file_ >= 0) close(aperture_file_);
  if (file_ < 0) return;
  close(file_);
  const std::lock_guard lock(shared_pages().mutex);
  if (shared_pages().by_inode[inode_].expired()) shared_pages().by_inode.erase(inode_);
}

void Pages::enlist() {
  struct stat status{};
  fstat(file_, &status);
  const std::lock_guard lock(shared_pages().mutex);
  shared_pages().by_inode[inode_ = status.st_ino] = weak_from_this();
}

int Pages::file() {
  const std::lock_guard lock(mutex_);
  if (file_ >= 0 || is_borrowed) return file_;
  const int file = new_file(size);
  if (file < 0) return file;
  // Drivers map large pools as soon as they have made them, and hardly touch them.
  const bool copied = is_blank || pwrite(file, host, size, 0) == static_cast<ssize_t>(size);
  if (!copied || !map_pages(host, size, MAP_SHARED | MAP_FIXED, file)) {
    close(file);
    return -1;
  }
  file_ = file;
  enlist();
  return file_;
}

uint32_t Pages::name() { return file() < 0 ? 0 : inode_; }

int Pages::aperture_file() {
  const std::lock_guard lock(mutex_);
  if (tiling == I915_TILING_NONE) return file();
  if (aperture_file_ < 0) aperture_file_ = new_file(size);
  if (!rows_) rows_ = map_pages(nullptr, size, MAP_SHARED, aperture_file_);
  if (!rows_) return -1;
  settled_rows_.resize(size);
  settle();
  return aperture_file_;
}

void Pages::settle() {
  const std::lock_guard lock(mutex_);
  if (!rows_ || stride == 0) return;
  for (uint64_t at = 0; at < size; ++at) {
    const uint64_t tiled = tiled_offset(tiling == I915_TILING_Y, swizzled, stride, at % stride, at / stride);
    if (tiled >= size) continue;
    if (rows_[at] != settled_rows_[at]) host[tiled] = rows_[at];
    if (rows_[at] != host[tiled]) rows_[at] = host[tiled];
    settled_rows_[at] = host[tiled];
  }
}

bool sync_shared_file(int descriptor) {
  const std::shared_ptr<Pages> pages = Pages::find_imported(descriptor);
  if (pages) pages->settle();
  return pages != nullptr;
}

}  // namespace cruller::sim
