#include "common/text.h"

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

std::string to_hex(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    for (const int digit : {byte >> 4, byte & 15}) text += "0123456789abcdef"[digit];
  }
  return text;
}

}  // namespace cruller
