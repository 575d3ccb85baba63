#include "cli/output.h"

#include <algorithm>
#include <ctime>

namespace cruller::cli {

// Paths and options need not be UTF-8.
void print_json(const Json& value) { print(value.dump(2, ' ', false, Json::error_handler_t::replace)); }

void print_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) line += row[i] + std::string(widths[i] - row[i].size() + 2, ' ');
    print(line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

std::string count_of(size_t count, std::string_view one, std::string_view many) {
  return concat(count, " ", count == 1 ? one : many);
}

std::string size_in_words(uint64_t bytes) {
  if (bytes < 1024) return concat(bytes, " B");
  const int power = bytes >> 30 ? 3 : bytes >> 20 ? 2 : 1;
  const uint64_t tenths = ((bytes >> (10 * power - 10)) * 10 + 512) >> 10;
  return concat(tenths / 10, ".", tenths % 10, " ", "KMG"[power - 1], "iB");
}

std::string time_in_words(int64_t microseconds) {
  const time_t seconds = microseconds / 1'000'000;
  tm parts{};
  char text[64];
  return {text, gmtime_r(&seconds, &parts) ? strftime(text, sizeof text, "%FT%TZ", &parts) : 0};
}

}  // namespace cruller::cli
