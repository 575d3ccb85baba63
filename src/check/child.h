#pragma once

#include <functional>
#include <string>

namespace cruller::check {

struct Outcome {
  bool returned;
  std::string text;  ///< What the work returned, or else why it did not.
};

/// Runs `work` in a copy of this process, which must have no other thread, and ends the copy after `seconds`.
Outcome in_child(unsigned seconds, const std::function<std::string()>& work);

}  // namespace cruller::check
