// A sub-group is a packet. Since one may span rows, a kernel that has them runs each group as a single row, and works
// out its ids from its place in that.
#pragma once

#include <llvm/IR/Function.h>

#include "common/program_binary.h"

namespace cruller::jit {

/// The primitives of kernels/common/sub_groups.h and kernels/cpu/sub_groups.cl.
bool is_sub_group_primitive(std::string_view base_name);

/// Chooses the kernel's sub-group size. If the item function uses sub-groups, makes it expect a group as one row.
void prepare_sub_groups(llvm::Function& item, KernelInfo& kernel);

/// For a region whose ids have been spread: tells it where its sub-group starts.
void place_sub_group(llvm::Function& region);

}  // namespace cruller::jit
