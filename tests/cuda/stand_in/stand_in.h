// A libcuda.so.1 whose device memory is the host's, and whose kernels are recorded, not run.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/ptx_abi.h"

namespace cruller::test {

struct StandIn {
  struct Start {
    std::string entry;
    std::array<unsigned, 3> blocks, block;
    ptx::Launch launch;
  };
  std::vector<Start> starts;
  size_t launch_parameter = 0;  ///< How many parameters the kernel has of its own.
  int allocations = 0;          ///< That have not been freed.
  int assemblies = 0;
  int driver_version = 12040;
  int next_fault = 0;  ///< What the next wait for a stream returns.
};

StandIn& stand_in();

}  // namespace cruller::test
