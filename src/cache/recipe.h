// All that it takes to do a build again, on any machine. The cache keeps one with each entry, and a recording is a
// list of them:
//
//   recording = record*
//   record    = "CRULLREC" version:u32 size:u32 recipe      `size` counts the recipe
//   recipe    = sealed(packed(Recipe))
//
// Records stand alone, so that processes can append to one file, and `cat` can join two.
#pragma once

#include <string>
#include <vector>

#include "cache/headers.h"
#include "common/wire.h"

namespace cruller::cache {

inline constexpr std::string_view recording_magic = "CRULLREC";
inline constexpr uint32_t recording_version = 1;

struct Recipe {
  wire::Request request;
  std::vector<wire::NamedText> files;  ///< The headers that the build read. No other file existed.
  Digest code{};                       ///< Of the code that it made, by which a later link names it as an input.

  /// Answers as the file system did. The recipe must outlive the result.
  Headers headers() const;

  void fields(auto& f) { f(request, files, code); }
};

Recipe make_recipe(const wire::Request& request, std::span<const Lookup> lookups, Headers& headers,
                   std::string_view code);

std::string write_recipe(const Recipe& recipe);
/// Throws Error if the bytes are damaged.
Recipe read_recipe(std::string_view bytes);

std::string write_record(const Recipe& recipe);
/// Creates the file if need be. Throws Error, and leaves the file as it was, if the record cannot be written.
void append_to_recording(const std::string& path, const Recipe& recipe);
/// Each distinct recipe, in the order of its first record. Throws Error, naming `what`, on damage.
std::vector<Recipe> read_recording(std::string_view bytes, const std::string& what);

}  // namespace cruller::cache
