// An item function runs one work-item. It has its kernel's parameters, and after them those that `Param` lists.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "common/program_binary.h"

namespace cruller::jit {

/// Each name with a gap after it is the first of three, for x, y and z. All but the pointers are i32.
enum class Param : unsigned {
  global_id = 0,
  local_id = 3,
  group_id = 6,
  local_size = 9,
  enqueued_local_size = 12,
  global_size = 15,
  global_offset = 18,
  group_count = 21,
  work_dim = 24,
  index,              ///< The work-item's place among those that share the scratch memory.
  capacity,           ///< How many share it.
  buffers_are_apart,  ///< As in cpu::Launch.
  local_memory,
  tallies,  ///< See tallies.h.
  scratch,
  printf_buffer,
  state,       ///< What is the same for the whole group, as it was at the last barrier.
  next_state,  ///< The same, as it will be at the next.
  count
};

inline unsigned param_index(const llvm::Function& item, Param which, unsigned dimension = 0) {
  return item.arg_size() - static_cast<unsigned>(Param::count) + static_cast<unsigned>(which) + dimension;
}
inline llvm::Argument* param(const llvm::Function& item, Param which, unsigned dimension = 0) {
  return item.getArg(param_index(item, which, dimension));
}

inline constexpr const char* image_attribute = "cruller-image";

/// A variable may want more alignment than a group's memory has. Then it takes this many more bytes, and its address
/// is rounded up as the kernel runs.
uint64_t room_to_align(llvm::Align alignment);
llvm::Value* align_further(llvm::IRBuilderBase& builder, llvm::Value* place, llvm::Align alignment);

/// Whether a parameter of an item function is an image, and so points to a cpu::ImageView.
bool is_image(const llvm::Argument& parameter);

/// Whether it asks about its group, or has local memory.
bool knows_its_group(llvm::Function& item, const KernelInfo& kernel);

}  // namespace cruller::jit
