#pragma once

#include <string>
#include <string_view>

namespace cruller::build {

/// A compiler that this process could start.
struct LocalCompiler {
  std::string path;        ///< Its file, or for an embedded one, words for people.
  std::string_view image;  ///< Its bytes, if the host links Cruller::compiler.
  std::string id;          ///< Its build id. Empty for a script that wraps it.
  std::string absence;     ///< If not empty, why there is none.
};

/// The compiler that CRULLER_COMPILER names; or else the embedded one; or else the first `cruller-compiler` beside
/// this code, in the folders where it was built and was to be installed, or on the PATH.
LocalCompiler find_local_compiler();

/// The socket that CRULLER_COMPILER names, or nothing.
std::string configured_service();

}  // namespace cruller::build
