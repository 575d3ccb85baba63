#pragma once

#include <cstdio>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "common/error.h"

namespace cruller::cli {

using Json = nlohmann::ordered_json;

/// Results go to standard output.
void print(const auto&... parts) {
  const std::string line = concat(parts..., "\n");
  std::fwrite(line.data(), 1, line.size(), stdout);
}

/// Progress and warnings go to standard error.
void tell(const auto&... parts) {
  const std::string line = concat(parts..., "\n");
  std::fwrite(line.data(), 1, line.size(), stderr);
}

void print_json(const Json& value);
void print_table(const std::vector<std::vector<std::string>>& rows);

std::string count_of(size_t count, std::string_view one, std::string_view many);
std::string size_in_words(uint64_t bytes);
/// In UTC, as RFC 3339 has it.
std::string time_in_words(int64_t microseconds);

}  // namespace cruller::cli
