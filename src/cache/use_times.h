// When each entry was last used, in a plain file beside the database, so that a hit never waits for the disk:
//
//   file = time:i64*       microseconds since 1970, or 0; an entry's slot is its row number modulo `slot_count`
//
// The times only order eviction. If the file is lost or damaged, entries go by the time that they were made.
#pragma once

#include <cstdint>
#include <string>

namespace cruller::cache {

int64_t microseconds_now();

class UseTimes {
 public:
  /// Fails silently: the disk may well be read-only.
  static void note(const std::string& path, int64_t row);

  explicit UseTimes(const std::string& path);
  int64_t last_use(int64_t row, int64_t created) const;

 private:
  std::string bytes_;
  int64_t now_ = 0;
};

}  // namespace cruller::cache
