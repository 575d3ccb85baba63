// Code computes with offsets of 32 bits, unless it was built with `-cruller-large-buffers`. The first launch that needs
// more builds its program again in that way.
#pragma once

#include <functional>
#include <mutex>

#include "runtime/build/builder.h"
#include "runtime/device.h"

namespace cruller::api {

inline constexpr const char* large_buffers_option = "-cruller-large-buffers";

/// Whether the host's own memory around `address` may reach further than an offset of 32 bits does.
bool may_be_large(const void* address);

class LargeBuild : public Counted {
 public:
  /// `rebuild` gives the program with that option.
  LargeBuild(Device& device, const build::Result& first, std::function<build::Result()> rebuild);

  /// Gives a launch the same kernel of that build. Throws ClError, with the reason, if there can be none.
  void widen(Launch& launch);

 private:
  Device& device_;
  const std::string headers_;  ///< What the first build read.
  const std::function<build::Result()> rebuild_;
  std::mutex mutex_;
  Ref<Module> module_;
};

}  // namespace cruller::api
