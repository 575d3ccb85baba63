// All that it takes to do a build again, on any machine. The cache keeps one with each entry, and a recording is a
// list of them:
//
//   recording = record*
//   record    = "CRULLREC" version:u32 size:u32 recipe      `size` counts the recipe
//   recipe    = sealed(packed(Recipe))
//
// Records stand alone, so that processes can append to one file, and `cat` can join two. A record has
// version 2 if it is a variant's, and otherwise version 1.
#pragma once

#include <string>
#include <vector>

#include "cache/headers.h"
#include "common/program_binary.h"
#include "common/wire.h"

namespace cruller::cache {

inline constexpr std::string_view recording_magic = "CRULLREC";
inline constexpr uint32_t recording_version = 1;
inline constexpr uint32_t variant_record_version = 2;

struct Recipe {
  wire::Request request;
  std::vector<wire::NamedText> files;  ///< The headers that the build read. No other file existed.
  Digest code{};                       ///< Of the name of what it made.

  /// Answers as the file system did. The recipe must outlive the result.
  Headers headers() const;

  void fields(auto& f) { f(request, files, code); }
};

/// How later requests refer to a binary: a link by its code, and a variant by its seed's id.
inline std::string_view name_of(const ProgramBinary& binary) {
  return binary.seed ? as_bytes(binary.seed->id) : binary.code;
}

Recipe make_recipe(const wire::Request& request, std::span<const Lookup> lookups, Headers& headers,
                   const ProgramBinary& made);

std::string write_recipe(const Recipe& recipe);
/// Throws Error if the bytes are damaged.
Recipe read_recipe(std::string_view bytes);

std::string write_record(const Recipe& recipe);
/// Creates the file if need be. Throws Error, and leaves the file as it was, if the record cannot be written.
void append_to_recording(const std::string& path, const Recipe& recipe);
/// Each distinct recipe, in the order of its first record. Throws Error, naming `what`, on damage.
std::vector<Recipe> read_recording(std::string_view bytes, const std::string& what);

}  // namespace cruller::cache
