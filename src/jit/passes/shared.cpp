#include "jit/passes/shared.h"

#include "jit/library/link.h"
#include "jit/manager/backend.h"
#include "jit/passes/lower_half.h"

namespace cruller::jit {

void link_library(Job& job) { link_built_ins(job.module, job.backend.layers, job.backend.is_native); }

void lower_and_inline_half(Job& job) {
  if (job.target.has(Feature::half_arithmetic) || !lower_half(job.module)) return;
  link_library(job);
  inline_all(job.module);
}

}  // namespace cruller::jit
