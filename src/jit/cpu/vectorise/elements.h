// Between a widened vector, which keeps each lane's elements together, and one vector for each element.
#pragma once

#include "jit/cpu/vectorise/packet.h"

namespace cruller::jit {

llvm::Value* take_element(Packet& packet, llvm::Value* whole, unsigned index);
llvm::Value* join_elements(Packet& packet, llvm::ArrayRef<llvm::Value*> elements);

/// A shuffle that gives each lane one element, for elements that are far apart and will probably be widened.
llvm::Value* pick_elements(Packet& packet, llvm::Value* whole, llvm::ArrayRef<int> indices);
/// Each lane's first three elements of four. `take_element` sees through it.
llvm::Value* drop_fourths(Packet& packet, llvm::Value* fours);
/// The reverse. It sees through `drop_fourths`.
llvm::Value* pad_threes(Packet& packet, llvm::Value* threes);
llvm::Value* concatenate(Packet& packet, llvm::ArrayRef<llvm::Value*> vectors);
/// Applies an instruction that LLVM knows at one width only to each register's worth of the operands.
llvm::Value* by_register(Packet& packet, llvm::ArrayRef<llvm::Value*> operands,
                         llvm::function_ref<llvm::Value*(llvm::SmallVector<llvm::Value*>& parts)> apply);

}  // namespace cruller::jit
