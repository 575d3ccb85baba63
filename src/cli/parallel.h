#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace cruller::cli {

/// Calls `work` with each index below `count`, on up to `jobs` threads, and passes on what one throws.
void in_parallel(size_t count, unsigned jobs, const auto& work) {
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> threads;
  for (size_t i = 0; i < std::min<size_t>(jobs, count); ++i) {
    threads.push_back(std::async(std::launch::async, [&] {
      for (size_t index = next++; index < count; index = next++) work(index);
    }));
  }
  for (auto& thread : threads) thread.get();
}

}  // namespace cruller::cli
