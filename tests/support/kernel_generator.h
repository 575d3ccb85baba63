#pragma once

#include "support/workload.h"

namespace cruller::test {

/// A random kernel whose every output the standard defines: no race, no overflow of a signed integer, and floats only
/// where they are exact. The same seed gives the same kernel on every machine.
Workload generate_kernel(unsigned seed);

}  // namespace cruller::test
