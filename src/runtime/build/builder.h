// The build path: bundles, then the writable cache, then the compiler. Every function is safe from many threads, and
// reports failure in its result; only std::bad_alloc is thrown.
#pragma once

#include <memory>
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
  cache::Entry entry{};                  ///< What served, or was made. Only commands have a use for it.
  std::vector<cache::Entry> variants{};  ///< Of an executable: those that the cache and bundles hold.
  /// If the seed came from a bundle, and so has no IR, the request that makes it again.
  std::shared_ptr<const wire::Request> request{};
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

/// What a program's variants are made from.
struct Parent {
  const Seed& seed;
  std::string_view target;
};

/// The entries of the variants of a program that the host gave as a binary.
std::vector<cache::Entry> find_variants(const Parent& parent);
/// An executable of one kernel, or of none if the variant was dropped before. `facts` are as common/facts.h writes
/// them.
Result build_variant(const Parent& parent, std::string_view facts);
/// Does a build again without the bundles, for the sake of its seed.
Result rebuild_program(const wire::Request& request);
/// Adds the variant to the recording that CRULLER_RECORD names.
void record_variant(const Parent& parent, std::string_view facts);
/// Tells later runs that the variant was no faster.
void drop_variant(const Parent& parent, std::string_view facts);

wire::Request variant_request(const Parent& parent, std::string_view facts);

/// Why `options` are not valid for clBuildProgram, or nothing. For programs made from binaries; it needs no compiler.
std::string check_build_options(std::string_view options);

}  // namespace cruller::build
