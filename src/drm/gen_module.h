#pragma once

#include "common/gen_abi.h"
#include "drm/batch.h"
#include "drm/pace.h"
#include "runtime/command.h"

namespace cruller::drm {

gen::KernelCode checked_kernel_code(const KernelInfo& kernel);

/// A program's instructions and data, in the GPU's memory.
class GenModule : public Module {
 public:
  GenModule(Gpu& gpu, std::shared_ptr<const ProgramBinary> binary);

  const gen::KernelCode& code(uint32_t kernel) const { return kernels_[kernel]; }
  Address entry(uint32_t kernel) const { return {instructions_, kernels_[kernel].entry}; }
  Pace& pace(uint32_t kernel) const { return paces_[kernel]; }
  /// Adds the data to the batch.
  Address use_data(Batch& batch) const;

 private:
  std::vector<gen::KernelCode> kernels_;
  mutable std::vector<Pace> paces_;
  ObjectRef instructions_;
  ObjectRef data_;
  std::vector<std::pair<uint32_t, uint32_t>> fixups_;  ///< Places among constants, and the offsets that they point to.
};

}  // namespace cruller::drm
