#pragma once

#include <atomic>
#include <mutex>

#include "cuda/staging.h"

namespace cruller::cuda {

/// One GPU.
class Card {
 public:
  static constexpr size_t resident_threads = 1024;  ///< That keep one multiprocessor busy.

  explicit Card(int ordinal);

  CUdevice handle() const { return handle_; }
  int attribute(int which) const;
  int architecture() const { return architecture_; }  ///< 86 for compute capability 8.6.
  int multiprocessors() const { return multiprocessors_; }
  struct TextureLimits {
    size_t alignment, pitch_alignment, pitch;
  };
  const TextureLimits& texture_limits() const { return texture_limits_; }
  Staging& staging() const { return staging_; }
  /// Made on the first call, which takes a few tenths of a second.
  CUcontext context() const;

 private:
  CUdevice handle_ = 0;
  int architecture_ = 0, multiprocessors_ = 0;
  TextureLimits texture_limits_{};
  mutable Staging staging_;
  mutable std::mutex mutex_;
  mutable std::atomic<CUcontext> context_ = nullptr;
};

}  // namespace cruller::cuda
