#pragma once

#include <functional>

namespace cruller::api {

/// Runs `build` and then `notify` on a thread of their own, or at once if the system has none to give. About as many
/// builds run at a time as there are processors, since each may start a compiler. Neither function may throw.
void build_in_background(std::function<void()> build, std::function<void()> notify);

}  // namespace cruller::api
