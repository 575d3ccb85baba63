// Small random kernels that lean on what a transform might assume. The host carries out each statement for every
// work-item as the statement is written, so the expected results owe nothing to the compiler.
#pragma once

#include <array>

#include "support/opencl.h"

namespace cruller::test {

struct HostedKernel {
  using Bytes = std::vector<uint8_t>;

  /// What the kernel writes.
  struct Results {
    std::vector<uint64_t> sums;  ///< One for each work-item.
    Bytes work, canvas;
    std::vector<uint32_t> counters;
  };

  /// `run(sums, in, numbers, allowed, work, same_work, counters, same_counters, junk, picture, canvas, scalars...)`,
  /// with the two images only if it has a format.
  std::string source;
  Grid grid;
  Bytes in;
  std::vector<uint64_t> numbers;  ///< Large and close together.
  std::vector<uint32_t> allowed;  ///< For each work-item, a bit for each guard.
  std::vector<uint64_t> scalars;

  bool is_aliased = false;      ///< `same_work` and `same_counters` are `work` and `counters`, or else all zeros.
  bool starts_a_page = false;   ///< Each buffer starts just after a page that is not mapped, or else ends at one.
  bool is_misaligned = false;   ///< `in` is at an odd address.
  bool may_be_refused = false;  ///< A group's private memory is over the device's limit.

  cl_image_format format{};
  std::array<size_t, 2> picture_size{};  ///< `picture` holds the start of `in`. The canvas is as large as the grid.

  Results expected;
};

HostedKernel generate_hosted_kernel(unsigned seed);

/// Runs it, and says how the results differ, or nothing.
std::string difference_from_host(const HostedKernel& kernel, const Session& session, const std::string& options);

}  // namespace cruller::test
