#pragma once

#include <functional>
#include <mutex>

namespace cruller::variants {

/// Covers every kernel's variants, and is free after a fork. It is never held over a file, a device or the log.
std::mutex& variants_mutex();

/// One thread does these in order, and ends when there are none. Nothing ever waits for it, and a forked child forgets
/// them. The caller must not hold the mutex.
void do_in_background(std::function<void()> job);

}  // namespace cruller::variants
