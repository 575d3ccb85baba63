#pragma once

#include "jit/cpu/vectorise/packet.h"

namespace cruller::jit {

/// `__cruller_byte_differences(a, b)` sums the absolute differences of two vectors of 8 bytes, as an i64.
inline constexpr std::string_view byte_differences_name = "__cruller_byte_differences";

/// Finds such sums, the heart of any search for motion, among a region's additions. Returns how many.
unsigned find_byte_differences(llvm::Function& region);
void widen_byte_differences(Packet& packet, llvm::CallInst& call);

}  // namespace cruller::jit
