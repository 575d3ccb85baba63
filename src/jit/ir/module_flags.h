// What a build's options ask of a whole module.
#pragma once

#include <llvm/IR/Module.h>

namespace cruller::jit {

/// `-cruller-large-buffers`: an offset in global or constant memory may need more than 32 bits.
inline constexpr const char* large_buffers_flag = "cruller-large-buffers";
/// `-cruller-check-bounds`.
inline constexpr const char* bounds_flag = "cruller-check-bounds";
/// It keeps the front end's line numbers, for that check's reports.
inline constexpr const char* lines_flag = "cruller-lines";

inline bool has_flag(const llvm::Module& module, const char* flag) { return module.getModuleFlag(flag) != nullptr; }
inline void set_flag(llvm::Module& module, const char* flag) {
  if (!has_flag(module, flag)) module.addModuleFlag(llvm::Module::Max, flag, 1);
}

}  // namespace cruller::jit
