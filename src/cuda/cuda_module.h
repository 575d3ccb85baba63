#pragma once

#include "common/ptx_abi.h"
#include "cuda/card.h"
#include "cuda/launcher.h"
#include "runtime/command.h"

namespace cruller::cuda {

class CudaModule : public Module {
 public:
  struct Kernel {
    ptx::KernelCode code;
    std::unique_ptr<Launcher[]> launchers;  ///< For each entry.
  };

  CudaModule(const Card& card, std::shared_ptr<const ProgramBinary> binary);
  ~CudaModule() override;

  const Kernel& kernel(uint32_t index) const { return kernels_[index]; }

 private:
  const Card& card_;
  CUmodule handle_ = nullptr;
  std::vector<Kernel> kernels_;
};

}  // namespace cruller::cuda
