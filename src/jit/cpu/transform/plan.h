// The passes that decide how a kernel's work-items run, and note it for the rest.
#pragma once

#include "jit/manager/job.h"

namespace cruller::jit {

/// Notes what holds for a whole kernel: whether it has barriers, needs groups, and can be vectorised.
void survey_kernels(Job& job);

/// Makes each region a general packet and a fast one. Copies for classes of image are the fast ones, if there are any.
void make_packets(Job& job);

/// Gives a packet its number of lanes. Its x ids become those of its first lane plus the lane's number, so that its
/// parameters are uniform.
void spread_over_lanes(llvm::Function& packet, Job& job);

}  // namespace cruller::jit
