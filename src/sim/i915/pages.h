#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace cruller::sim {

/// A buffer object's memory and tiling, which all its handles share, whichever client of this process has them.
class Pages : public std::enable_shared_from_this<Pages> {
 public:
  /// Each is null if it fails.
  static std::shared_ptr<Pages> create(uint64_t size);
  static std::shared_ptr<Pages> borrow(uint8_t* user_memory, uint64_t size);
  /// Any file that can be mapped stands for a dma-buf.
  static std::shared_ptr<Pages> import(int descriptor);
  static std::shared_ptr<Pages> find_imported(int descriptor);
  static std::shared_ptr<Pages> find_named(uint32_t name);

  Pages(uint8_t* host, uint64_t size, bool is_borrowed) : host(host), size(size), is_borrowed(is_borrowed) {}
  Pages(const Pages&) = delete;
  ~Pages();

  /// A file of the same bytes, or -1. It is made when it is first wanted, so that most objects cost no descriptor.
  int file();
  /// The same as the aperture shows it, where a fence turns tiles into rows.
  int aperture_file();
  uint32_t name();
  /// Brings the aperture's view and the tiles into step. Hardware needs no such call, and so it is made wherever a
  /// client could next look at either.
  void settle();

  uint8_t* const host;
  const uint64_t size;
  const bool is_borrowed;
  bool is_blank = true;  ///< Neither a batch nor `pwrite` has had it.
  uint32_t tiling = 0;
  uint32_t stride = 0;
  bool swizzled = false;
  uint32_t caching = 0;

 private:
  void enlist();

  std::recursive_mutex mutex_;
  int file_ = -1;
  uint64_t inode_ = 0;
  int aperture_file_ = -1;
  uint8_t* rows_ = nullptr;
  std::vector<uint8_t> settled_rows_;
};

}  // namespace cruller::sim
