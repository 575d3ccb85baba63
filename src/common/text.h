// Lists and bytes as text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cruller {

/// The parts of a list such as PATH, but for empty ones.
std::vector<std::string> split(std::string_view list, char separator);
/// The same for a list of names, in which spaces do not count.
std::vector<std::string> split_names(std::string_view list, char separator);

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
