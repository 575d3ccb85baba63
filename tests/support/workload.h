// A workload is OpenCL C with a kernel named `run`, under comments that say how to launch it:
//
//   // global: 1920 1080            any number may be a product, such as 512*256
//   // group: 16 8                  optional, as is `offset`
//   // options: -cl-std=CL3.0
//   // arg: uint 100                one line for each argument, in order
//   // arg: in uchar COUNT [LIMIT]  seeded random values below LIMIT; floats are below 1
//   // arg: out float COUNT         zeroed, and compared
//   // arg: local BYTES
//   // arg: image_in RGBA UNORM_INT8 WIDTH HEIGHT      and image_out
//   // tolerance: T [F]             a fraction F of the outputs may differ by more than T, relative for large floats
#pragma once

#include "support/opencl.h"

namespace cruller::test {

class Workload {
 public:
  using Outputs = std::vector<std::vector<char>>;

  /// Throws on a header that it cannot read.
  explicit Workload(std::string source);

  /// Cuts the last dimension down to whole groups of at least `items` work-items in all, and returns how many there
  /// are. The inputs then repeat, so that an emulator makes them quickly.
  size_t shrink(size_t items);

  /// The workload, built for a device, with its arguments set.
  struct Prepared {
    Session session;
    Kernel kernel;
    std::vector<Mem> inputs, outputs;

    Outputs read() const;
  };
  Prepared prepare(const Session& session, const std::string& more_options = "") const;
  /// The same for a kernel that is built already.
  Prepared bind(const Session& session, cl_kernel kernel) const;
  /// Launches it once.
  Outputs run(const Session& session, const std::string& more_options = "") const;

  /// Says where the outputs differ by more than the tolerance, or nothing.
  std::string difference(const Outputs& actual, const Outputs& expected) const;

  const std::string& source() const { return source_; }
  const Grid& grid() const { return grid_; }

 private:
  std::string source_, options_;
  Grid grid_;
  std::vector<std::vector<std::string>> args_;
  double tolerance_ = 0, outliers_ = 0;
  size_t period_ = SIZE_MAX;  ///< Of the inputs, in elements.
};

}  // namespace cruller::test
