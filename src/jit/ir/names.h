#pragma once

#include <string_view>

namespace cruller::jit {

/// The name that all overloads of a function share: `clamp` for `_Z5clampfff`. An unmangled name is its own.
constexpr std::string_view base_name(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  size_t at = 2;
  size_t length = 0;
  while (at < symbol.size() && length < symbol.size() && symbol[at] >= '0' && symbol[at] <= '9') {
    length = length * 10 + (symbol[at++] - '0');
  }
  return length == 0 ? symbol : symbol.substr(at, length);
}

/// The mangled parameter types that follow the base name: `fff` for `_Z5clampfff`.
constexpr std::string_view mangled_parameters(std::string_view symbol) {
  const std::string_view base = base_name(symbol);
  return symbol.substr(base.data() + base.size() - symbol.data());
}

}  // namespace cruller::jit
