#pragma once

#include "common/ptx_abi.h"
#include "cuda/card.h"
#include "runtime/command.h"

namespace cruller::cuda {

/// The best of a kernel's entries that can run a launch. `addresses` has the card's address for each binding.
size_t choose_entry(const Card& card, const ptx::KernelCode& code, const Launch& launch,
                    std::span<const CUdeviceptr> addresses);

}  // namespace cruller::cuda
