// What one pass tells a later one about a function. It is kept in the function's attributes, so that a copy inherits
// it, and the text of the IR holds all that a pass needs.
#pragma once

#include <llvm/IR/Function.h>

namespace cruller::jit {

/// What a function does for its kernel.
enum class Role {
  none,
  item,     ///< It runs one work-item, or a region of one.
  fast,     ///< A CPU's packet with all its lanes, which may decline to run.
  general,  ///< A CPU's packet that runs anything.
  busy,     ///< It says how many work-items a region needs.
  entry,    ///< The device calls it.
};

Role role_of(const llvm::Function& function);
void set_role(llvm::Function& function, Role role);
llvm::SmallVector<llvm::Function*> functions_with(llvm::Module& module, llvm::ArrayRef<Role> roles);
/// Those that have a role and serve the same kernel, itself included.
llvm::SmallVector<llvm::Function*> kin_of(llvm::Function& function);

/// Each is a number, or a list of them. One that was never set is 0, or empty.
enum class Note {
  kernel,        ///< Its place in ProgramBinary::kernels.
  images,        ///< The ImageClass that it is only for.
  textured,      ///< It reads images as textures.
  entry,         ///< Its place in ptx::KernelCode::entries.
  scalar,        ///< Its work-items run one at a time.
  has_barriers,  ///< Of the whole kernel, as are the next two.
  has_sub_groups,
  ignores_groups,
  turned,        ///< Its x is the launch's y, and its y the launch's x.
  widest,        ///< The most lanes that are likely to pay.
  crosses_rows,  ///< Neighbouring work-items' accesses are a row apart.
  by_column,     ///< Each column of packets runs in turn.
  scratch,       ///< The bytes of it that each work-item has so far.
  tallies,       ///< Each one's argument and count.
  region,
  successors,  ///< The regions that may follow it.
  state_size,
  fused,  ///< It runs many groups as one: the width and the height of the work in each.
  lanes,
};

unsigned note(const llvm::Function& function, Note which);
llvm::SmallVector<unsigned> note_list(const llvm::Function& function, Note which);
void set_note(llvm::Function& function, Note which, llvm::ArrayRef<unsigned> numbers);

}  // namespace cruller::jit
