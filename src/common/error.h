#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace cruller {

/// Joins strings and numbers. Streams would bring locales and their static constructors into the host.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  [[maybe_unused]] auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

/// A failure whose message says what happened, to what, and where possible what to do.
class Error : public std::runtime_error {
 public:
  template <class... Parts>
  explicit Error(std::string_view first, const Parts&... rest) : std::runtime_error(concat(first, rest...)) {}
};

}  // namespace cruller
