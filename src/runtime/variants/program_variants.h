#pragma once

#include <map>

#include "runtime/variants/kernel_variants.h"

namespace cruller::variants {

/// The variants of one built program on one device. They outlive its kernel objects, which a host may make anew for
/// every launch. Any thread may call it.
class ProgramVariants : public Counted {
 public:
  /// Null if the program can have none. `stored` and `request` are as in build::Result.
  static Ref<ProgramVariants> make(Device& device, std::shared_ptr<const ProgramBinary> general,
                                   std::vector<cache::Entry> stored, std::shared_ptr<const wire::Request> request);

  /// Null if the kernel can have none. The first call loads its stored variants, so that no launch has to.
  Ref<KernelVariants> of_kernel(uint32_t index);

 private:
  Ref<Source> source_;
  std::vector<cache::Entry> stored_;
  std::map<uint32_t, Ref<KernelVariants>> kernels_;  ///< Belongs to variants_mutex().
};

}  // namespace cruller::variants
