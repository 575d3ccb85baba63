#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "common/wire.h"

namespace cruller::jit {

inline constexpr const char* prelude_path = "/<cruller>";

/// The name under which Clang finds the request's source.
std::string source_path(const wire::Request& request);

/// All that Clang sees of the world: the source, the prelude, the request's headers, and then whatever `files`
/// gives. Remarks on a file's encoding go to `log`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> make_source_files(const wire::Request& request, std::string prelude,
                                                                  const wire::FileSource& files, std::string& log);

}  // namespace cruller::jit
