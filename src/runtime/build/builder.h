// The build path: bundles, then the writable cache, then the compiler. Every function is safe from many threads, and
// reports failure in its result; only std::bad_alloc is thrown.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cache/entry.h"
#include "common/program_binary.h"
#include "common/target.h"
#include "common/wire.h"

namespace cruller::build {

enum class Status {
  ok,
  bad_options,  ///< CL_INVALID_BUILD_OPTIONS, and its kin for compiling and linking.
  failed,       ///< The program has an error, or the compiler crashed or ran out of time on it.
  no_compiler,  ///< A miss, with no compiler to turn to.
};

enum class Origin { compiler, cache, bundle };

struct Result {
  Status status = Status::failed;
  std::string log;  ///< The build log; a hit gives the log of the compile that made it.
  ProgramBinary binary;
  Origin origin = Origin::compiler;
  cache::Entry entry{};  ///< What served, or was made. Only commands have a use for it.
};

/// One of clCompileProgram's input headers.
struct Header {
  std::string_view name;
  std::string_view text;
};

using Language = wire::Language;

/// clBuildProgram: an executable.
Result build_program(std::string_view source, std::string_view options, const Target& target,
                     Language language = Language::opencl_c);

/// clCompileProgram: a compiled object.
Result compile_program(std::string_view source, std::string_view options, std::span<const Header> headers,
                       const Target& target, Language language = Language::opencl_c);

/// clLinkProgram: an executable of compiled objects and libraries, or a library if `options` has `-create-library`.
Result link_programs(std::span<const ProgramBinary* const> inputs, std::string_view options, const Target& target);

/// Why `options` are not valid for clBuildProgram, or nothing. For programs made from binaries; it needs no compiler.
std::string check_build_options(std::string_view options);

}  // namespace cruller::build
