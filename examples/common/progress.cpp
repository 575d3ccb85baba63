#include "common/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace example {

void Progress::clear() const {
  if (shown_ms_ > 0 && isatty(STDERR_FILENO)) std::fputs("\r\033[K", stderr);
}

void Progress::add_frame() {
  ++frames_;
  const bool terminal = isatty(STDERR_FILENO);
  if (watch_.milliseconds() < shown_ms_ + (terminal ? 250 : 1000) || total_ == 1) return;
  shown_ms_ = watch_.milliseconds();
  std::fprintf(stderr, "%sframe %zu", terminal ? "\r\033[K" : "", frames_);
  if (total_) std::fprintf(stderr, " of %zu, %.0f s left", *total_, (std::max(*total_, frames_) - frames_) / rate());
  std::fprintf(stderr, ", %.0f frames a second%s", rate(), terminal ? "" : "\n");
}

}  // namespace example
