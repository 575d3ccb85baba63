#pragma once

#include "common/program_binary.h"

namespace llvm {
class Module;
}

namespace cruller::jit {

bool uses_device_enqueue(const llvm::Module& module);

/// Makes each block that is enqueued a hidden kernel, and each enqueue_kernel a request to the host
/// (common/kernel_requests.h). The kernels that make requests get a printf buffer for them.
void lower_device_enqueue(llvm::Module& module, ProgramBinary& binary);

}  // namespace cruller::jit
