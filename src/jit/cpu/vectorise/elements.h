// Between a widened vector, which keeps each lane's elements together, and one vector for each element.
#pragma once

#include "jit/cpu/vectorise/packet.h"

namespace cruller::jit {

llvm::Value* take_element(Packet& packet, llvm::Value* whole, unsigned index);
llvm::Value* join_elements(Packet& packet, llvm::ArrayRef<llvm::Value*> elements);

}  // namespace cruller::jit
