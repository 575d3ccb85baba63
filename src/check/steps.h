// The steps that run a kernel of steps.cl on the GPU and on the CPU. All but kernel_steps() open the devices.
#pragma once

#include <string>
#include <vector>

namespace cruller::check {

/// In their order.
std::vector<std::string> kernel_steps();

struct Binaries {
  std::string gpu;
  std::string cpu;
};
std::string build_steps(bool for_gpu);

/// Returns "ok", perhaps with a remark, or "FAILED: " and what differs. Throws Error if a kernel did not run.
std::string run_kernel_step(const std::string& name, const Binaries& binaries);

}  // namespace cruller::check
