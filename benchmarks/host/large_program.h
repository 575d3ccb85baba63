#pragma once

#include <string>

namespace cruller::bench {

/// Seeded kernels of 50 lines each, named `k0`, `k1` and so on. Each takes a buffer of floats to read, one to write,
/// and their width and height.
std::string large_program(int kernel_count);

}  // namespace cruller::bench
