// A real GPU is used only once it has shown that it runs Cruller's code rightly.
#pragma once

#include <string>

#include "runtime/device.h"

namespace cruller::drm {

/// Throws Error, with the reason, unless the device has passed the short self-test. The verdict is kept in `folder`,
/// unless that is empty, for this chip, kernel and build of Cruller.
void require_self_test(Device& device, const std::string& folder);
/// Lets this process use a GPU whatever its verdict, so as to test it.
void waive_self_test();
/// Makes the next start test the device again.
void forget_self_test(const Device& device, const std::string& folder);

}  // namespace cruller::drm
