#pragma once

#include <vector>

#include "common/cpu_abi.h"
#include "cpu/footprints.h"

namespace cruller::cpu {

/// A program's code, mapped and linked. No page is ever both writable and executable.
class LoadedModule : public Module {
 public:
  explicit LoadedModule(std::shared_ptr<const ProgramBinary> binary);

  const KernelCode& code(uint32_t kernel) const { return kernels_[kernel]; }
  Entry entry(uint32_t kernel) const { return reinterpret_cast<Entry>(image_.get() + kernels_[kernel].entry); }
  /// For a variant that has a footprint kernel, which is its second. Otherwise null.
  Footprints* footprints() const { return !facts.empty() && kernels_.size() == 2 ? &footprints_ : nullptr; }

 private:
  HostMemory image_;
  std::vector<KernelCode> kernels_;
  mutable Footprints footprints_;
};

/// A thread calls this before it runs code that another may have loaded. On Arm, cleaning the caches does not empty
/// another core's pipeline.
inline void see_loaded_code() {
#ifdef __aarch64__
  asm volatile("isb" ::: "memory");
#endif
}

}  // namespace cruller::cpu
