// The options of clBuildProgram, clCompileProgram and clLinkProgram (OpenCL 3.0, sections 5.8.6 and 5.8.7).
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cruller {

enum class Action : uint8_t { build, compile, link, specialise };

struct BuildOptions {
  /// Each option as one word, in the order given: `-D X` is `-DX`. Spacing and quoting do not show here.
  std::vector<std::string> words;
  std::vector<std::string> for_clang;  ///< The words that Clang takes as they are.

  bool has(std::string_view word) const;
  /// What follows `prefix` in each word that starts with it.
  std::vector<std::string> values(std::string_view prefix) const;
  /// The number after the last `prefix`, or 0.
  unsigned number(std::string_view prefix) const;
  /// The words, quoted where they need it, so that parsing the text gives them again.
  std::string text() const;
};

/// Throws Error, naming the option, if one is unknown, incomplete or not for this action.
BuildOptions parse_build_options(std::string_view text, Action action);

}  // namespace cruller
