#pragma once

#include <string_view>

#include "sim/simulator.h"

namespace cruller::drm {

/// The simulator behind the newest device of this chip that is still open, for tracing it or injecting faults.
sim::Simulator* find_simulator(std::string_view chip);

}  // namespace cruller::drm
