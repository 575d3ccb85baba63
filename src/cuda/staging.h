#pragma once

#include <mutex>

#include "cuda/driver.h"

namespace cruller::cuda {

enum class Direction { to_card, to_host };

/// Rows of bytes between the host's memory and the card's.
struct Transfer {
  Direction direction;
  std::byte* host;
  size_t host_pitch;
  CUdeviceptr card;
  size_t card_pitch;
  size_t width, rows;
};

/// Starts a copy of rows of any pitch. At least one side is on the card, and the context must be current.
void copy_rows(const CUDA_MEMCPY2D& box, CUstream stream);

/// The card can reach only pinned memory. The driver fills its own on one thread, which is far slower than the bus, so
/// large transfers go through ours, which the thread pool fills.
class Staging {
 public:
  /// The context must be current. The host's memory is free once `stream` has finished.
  void move(const Transfer& transfer, CUstream stream);

 private:
  bool is_worth_having(size_t size);
  void move_piece(const Transfer& piece, CUstream stream);

  std::mutex mutex_;
  std::byte* pinned_ = nullptr;  ///< It lives as long as the process.
  size_t moved_without_ = 0;
};

}  // namespace cruller::cuda
