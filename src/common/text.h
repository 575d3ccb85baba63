// Lists and bytes as text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cruller {

/// The parts of a list such as PATH, but for empty ones.
std::vector<std::string> split(std::string_view list, char separator);
/// The same for a list of names, in which spaces do not count.
std::vector<std::string> split_names(std::string_view list, char separator);

/// Without white space at its ends.
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

struct Quantity {
  double number;
  std::string unit;  ///< In lower case. It may be empty.
};
/// A decimal number that is not negative, and the word after it, as in `1.5G` or `30 s`.
std::optional<Quantity> parse_quantity(std::string_view text);

/// The items, or the text that `part` gives for each.
template <class Items, class Part>
std::string join(const Items& items, std::string_view separator, const Part& part) {
  std::string text;
  std::string_view gap;
  for (const auto& item : items) {
    text.append(gap).append(part(item));
    gap = separator;
  }
  return text;
}
template <class Items>
std::string join(const Items& items, std::string_view separator) {
  return join(items, separator, [](std::string_view item) { return item; });
}

std::string to_hex(std::string_view bytes);

}  // namespace cruller
