// A kernel has several versions, each of which becomes a ptx::Entry. Note::entry says which.
#pragma once

#include <llvm/IR/Function.h>

#include "jit/manager/job.h"

namespace cruller::jit {

/// Makes a copy for each class of image: of the function that reads textures, if there is one.
void copy_for_images(llvm::Function& item);

/// Starts an entry for each copy whose textures are known, and deletes the other copies.
void keep_textured_versions(Job& job);
/// Adds the version that serves any launch, and perhaps one for arguments that are apart. Decides how each is launched.
void choose_versions(Job& job);

/// See `mark_unwritten_memory`, which this calls for a version whose arguments are apart.
void assume_apart(llvm::Function& item, KernelInfo& kernel);
/// Replaces a version with its entry.
void replace_with_entry(llvm::Function& item, KernelInfo& kernel);
/// See `await_earlier_grid`.
void allow_early_start(llvm::Function& entry, KernelInfo& kernel);

}  // namespace cruller::jit
