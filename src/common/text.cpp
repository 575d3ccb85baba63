#include "common/text.h"

#include <algorithm>

namespace cruller {

std::vector<std::string> split(std::string_view list, char separator) {
  std::vector<std::string> parts;
  for (size_t at = 0; (at = list.find_first_not_of(separator, at)) != list.npos; at += parts.back().size()) {
    parts.emplace_back(list.substr(at, list.find(separator, at) - at));
  }
  return parts;
}

std::vector<std::string> split_names(std::string_view list, char separator) {
  std::string tight(list);
  std::erase(tight, ' ');
  return split(tight, separator);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;  // Whatever the locale.
  return lower;
}

std::optional<Quantity> parse_quantity(std::string_view text) {
  text = trim(text);
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const size_t points = std::ranges::count(digits, '.');
  if (points > 1 || points == digits.size()) return std::nullopt;
  // strtod follows the host's locale, and from_chars would add its tables to a static host.
  double number = 0, scale = 1;
  for (const char digit : digits) {
    if (digit != '.') number = number * 10 + (digit - '0');
  }
  for (size_t at = digits.find('.'); at < digits.size() - 1; ++at) scale *= 10;
  number /= scale;
  return Quantity{number, lower_case(trim(text.substr(digits.size())))};
}

std::string to_hex(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    for (const int digit : {byte >> 4, byte & 15}) text += "0123456789abcdef"[digit];
  }
  return text;
}

}  // namespace cruller
