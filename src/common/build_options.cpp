#include "common/build_options.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "common/error.h"
#include "common/limits.h"

namespace cruller {
namespace {

enum class Form : uint8_t {
  flag,
  joined,  ///< A value follows at once.
  number,  ///< A number follows at once.
  valued,  ///< A value follows, at once or as the next word.
};

enum Use : uint8_t { compiling = 1, linking = 2, clang = 4 };

struct OptionInfo {
  std::string_view name;
  Form form;
  int uses;
};

constexpr auto option_table = std::to_array<OptionInfo>({
    {"-D", Form::valued, compiling | clang},
    {"-U", Form::valued, compiling | clang},
    {"-I", Form::valued, compiling | clang},
    {"-w", Form::flag, compiling | clang},
    {"-W", Form::joined, compiling | clang},
    {"-g", Form::flag, compiling | linking},
    {"-cl-std=", Form::joined, compiling},
    {"-cl-single-precision-constant", Form::flag, compiling | clang},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Form::flag, compiling | clang},
    {"-cl-mad-enable", Form::flag, compiling | clang},
    {"-cl-uniform-work-group-size", Form::flag, compiling | clang},
    {"-cl-no-signed-zeros", Form::flag, compiling | linking | clang},
    {"-cl-unsafe-math-optimizations", Form::flag, compiling | linking | clang},
    {"-cl-finite-math-only", Form::flag, compiling | linking | clang},
    {"-cl-fast-relaxed-math", Form::flag, compiling | linking | clang},
    {"-cl-opt-disable", Form::flag, compiling | linking},
    {"-create-library", Form::flag, linking},
    {"-enable-link-options", Form::flag, linking},
    {"-cl-denorms-are-zero", Form::flag, compiling | linking},
    // These permit something, or ask for what is always done.
    {"-cl-no-signed-zeroes", Form::flag, compiling | linking},  // As the section on linking spells it.
    {"-cl-no-subgroup-ifp", Form::flag, compiling | linking},
    {"-cl-strict-aliasing", Form::flag, compiling},
    {"-cl-kernel-arg-info", Form::flag, compiling | linking},
    {"-x", Form::valued, compiling},  // cl_khr_spir's `-x spir`. The bytes say as much.
    {"-spir-std=1.2", Form::flag, compiling},
    // Hints to other drivers, which programs pass without asking whose driver this is.
    {"-O", Form::number, compiling | linking},
    {"-cl-intel-", Form::joined, compiling | linking},
    {"-cl-nv-", Form::joined, compiling | linking},
    // Beignet's. runtime/build/dumps.cpp writes the files.
    {"-dump-opt-asm=", Form::joined, compiling | linking},
    {"-dump-opt-llvm=", Form::joined, compiling | linking},
    {"-dump-spir-binary=", Form::joined, compiling | linking},
    {"-emit-llvm", Form::flag, compiling},
    {"-cruller-verify", Form::flag, compiling | linking},
    {"-cruller-time-passes", Form::flag, compiling | linking},
    {"-cruller-skip-pass=", Form::joined, compiling | linking},
    {"-cruller-check-bounds", Form::flag, compiling | linking},
    {"-cruller-large-buffers", Form::flag, compiling | linking},
    {"-cruller-scalar", Form::flag, compiling | linking},
    {"-cruller-variant=", Form::joined, compiling},
    {"-cruller-lanes=", Form::number, compiling | linking},
    {"-cruller-registers=", Form::number, compiling | linking},
    {"-cruller-items-across=", Form::number, compiling | linking},
    {"-cruller-items-down=", Form::number, compiling | linking},
});

constexpr auto language_versions = std::to_array<std::string_view>({"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"});
constexpr std::string_view option_spaces{" \t\n\r\v\f\0", 7};

/// Splits as a shell does, but a backslash escapes only a quote, a space or itself, and a single quote groups only
/// at the start of a word or value, since `-DC='a'` and `-I Zoe's` mean what they say.
std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  for (size_t at = 0; (at = text.find_first_not_of(option_spaces, at)) != std::string_view::npos;) {
    std::string& word = words.emplace_back();
    char quote = 0;
    for (; at < text.size() && (quote || option_spaces.find(text[at]) == std::string_view::npos); ++at) {
      const char c = text[at];
      const std::string_view rest = text.substr(at + 1);
      const bool starts_value = word.empty() || word == "-I" || (word.ends_with('=') && rest.find('\'') > 2);
      if (c == '\\' && quote != '\'' && rest.find_first_of("\"\\ ") == 0) {
        word += text[++at];
      } else if (quote ? c == quote : c == '"' || (c == '\'' && starts_value)) {
        quote = quote ? '\0' : c;
      } else {
        word += c;
      }
    }
    if (quote) throw Error("the build options end inside a quotation: ", word);
    if (word == "-I" && text[at - 1] != 'I') words.emplace_back();  // It was given an empty quotation.
  }
  return words;
}

bool parse_option_number(std::string_view text, unsigned& number) {
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
  return problem == std::errc() && end == text.end();
}

const OptionInfo& find_option(std::string_view word) {
  for (const OptionInfo& option : option_table) {
    if (option.form == Form::flag ? word == option.name : word.starts_with(option.name)) return option;
  }
  throw Error("unknown build option '", word, "'");
}

}  // namespace

bool BuildOptions::has(std::string_view word) const { return std::ranges::find(words, word) != words.end(); }

std::vector<std::string> BuildOptions::values(std::string_view prefix) const {
  std::vector<std::string> found;
  for (const std::string& word : words) {
    if (word.starts_with(prefix)) found.push_back(word.substr(prefix.size()));
  }
  return found;
}

unsigned BuildOptions::number(std::string_view prefix) const {
  unsigned last = 0;
  for (const std::string& value : values(prefix)) parse_option_number(value, last);
  return last;
}

std::string BuildOptions::text() const {
  std::string all;
  for (const std::string& word : words) {
    const bool plain = word.find_first_of(concat(option_spaces, "\"'\\")) == std::string::npos;
    all += concat(all.empty() ? "" : " ", plain ? "" : "\"");
    for (const char c : word) all += concat(c == '"' || c == '\\' ? "\\" : "", c);
    all += plain ? "" : "\"";
  }
  return all;
}

BuildOptions parse_build_options(std::string_view text, Action action) {
  if (text.size() > limits::options_size) {
    throw Error("the build options have ", text.size(), " bytes; the limit is ", limits::options_size);
  }
  BuildOptions options;
  const std::vector<std::string> words = split_words(text);
  for (size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    if (word.empty()) continue;
    const OptionInfo& option = find_option(word);
    if (option.form == Form::valued && word == option.name && i + 1 < words.size()) {
      word += words[++i];
      if (word == "-I") continue;  // An empty folder, as a program passes when it has none.
    }
    const std::string_view value = std::string_view(word).substr(option.name.size());
    if (option.form != Form::flag && value.empty()) throw Error("the build option '", word, "' needs a value");
    if (unsigned number = 0; option.form == Form::number && !parse_option_number(value, number)) {
      throw Error("the build option '", word, "' needs a number");
    }
    if (option.name == "-cl-std=" && std::ranges::find(language_versions, value) == language_versions.end()) {
      throw Error("the build option '", word, "' names no version of OpenCL C; use CL1.1, CL1.2, CL2.0 or CL3.0");
    }
    if (!(option.uses & (action == Action::link ? linking : compiling))) {
      throw Error("the option '", word, "' is ", action == Action::link ? "not" : "only", " for clLinkProgram");
    }
    if (option.uses & clang) options.for_clang.push_back(word);
    options.words.push_back(std::move(word));
  }
  if (options.has("-enable-link-options") && !options.has("-create-library")) {
    throw Error("the option '-enable-link-options' needs '-create-library'");
  }
  return options;
}

}  // namespace cruller
