#include "cache/use_times.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "common/files.h"
#include "common/write_guard.h"

namespace cruller::cache {
namespace {

constexpr uint64_t slot_count = 1 << 18;

size_t slot_offset(int64_t row) { return static_cast<uint64_t>(row) % slot_count * sizeof(int64_t); }

}  // namespace

int64_t microseconds_now() {
  return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

void UseTimes::note(const std::string& path, int64_t row) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0600));
  if (!file) return;
  const WriteGuard guard;
  const int64_t now = microseconds_now();
  [[maybe_unused]] const ssize_t written = pwrite(file.get(), &now, sizeof now, static_cast<off_t>(slot_offset(row)));
}

UseTimes::UseTimes(const std::string& path) {
  if (const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)}) {
    const off_t size = lseek(file.get(), 0, SEEK_END);
    bytes_ = read_at(file.get(), 0, std::clamp<off_t>(size, 0, slot_count * sizeof(int64_t)));
  }
  now_ = microseconds_now();
}

int64_t UseTimes::last_use(int64_t row, int64_t created) const {
  int64_t time = 0;
  if (slot_offset(row) + sizeof time <= bytes_.size()) std::memcpy(&time, &bytes_[slot_offset(row)], sizeof time);
  return time > now_ ? created : std::max(time, created);  // A time to come is damage, or a clock that was set back.
}

}  // namespace cruller::cache
