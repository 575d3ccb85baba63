#include "runtime/printf.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "common/kernel_io.h"
#include "common/kernel_requests.h"
#include "runtime/arithmetic.h"

namespace cruller {
namespace {

constexpr uint32_t printf_capacity = printf_buffer_size - sizeof(PrintfHeader);

uint64_t little_endian(std::string_view bytes) {
  uint64_t value = 0;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

/// A stray kernel may have written anything, so every length is clipped to what is there.
std::string_view take_bytes(std::string_view& text, size_t size) {
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(taken.size());
  return taken;
}
std::string_view take_any_of(std::string_view& text, std::string_view set) {
  return take_bytes(text, text.find_first_not_of(set));
}
uint32_t take_u32(std::string_view& text) { return little_endian(take_bytes(text, 4)); }

template <class T>
void append_formatted(std::string& out, const std::string& format, T value) {
  const int size = std::snprintf(nullptr, 0, format.c_str(), value);
  if (size <= 0) return;
  const size_t at = out.size();
  out.resize(at + size);
  std::snprintf(out.data() + at, size + 1, format.c_str(), value);
}

const char* string_at(std::span<const std::string> strings, uint32_t index, uint32_t offset) {
  return index < strings.size() && offset <= strings[index].size() ? strings[index].c_str() + offset : "(null)";
}

struct Conversion {
  std::string prefix;  ///< The percent sign, flags, width and precision.
  std::string_view length;
  char type;

  void append(std::string& out, std::string_view element, std::span<const std::string> strings) const {
    const uint64_t bits = little_endian(element);
    const size_t declared = length == "hh" ? 1 : length == "h" ? 2 : 8;
    const int unused = 64 - 8 * static_cast<int>(std::clamp<size_t>(element.size(), 1, declared));
    switch (type) {
      case 'd':
      case 'i': return append_formatted(out, prefix + "lld", static_cast<long long>(bits << unused) >> unused);
      case 'o':
      case 'u':
      case 'x':
      case 'X':
        return append_formatted(out, prefix + "ll" + type, static_cast<unsigned long long>(bits << unused >> unused));
      case 'c': return append_formatted(out, prefix + type, static_cast<int>(bits));
      case 'p': return append_formatted(out, prefix + type, reinterpret_cast<void*>(bits));
      case 's': return append_formatted(out, prefix + type, string_at(strings, bits, bits >> 32));
      default: break;
    }
    const double value = element.size() == 2   ? cl_half_to_float(bits)
                         : element.size() == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                               : std::bit_cast<double>(bits);
    append_formatted(out, prefix + type, value);
  }
};

void format_record(std::string& out, std::string_view record, std::span<const std::string> strings) {
  constexpr std::string_view digits = "0123456789";
  const uint32_t index = take_u32(record);
  if (index >= strings.size()) return;
  std::string_view format = strings[index];
  while (out += take_bytes(format, format.find('%')), !format.empty()) {
    const std::string_view start = format;
    const auto so_far = [&] { return start.substr(0, start.size() - format.size()); };
    format.remove_prefix(1);
    take_any_of(format, "-+ #0");
    take_any_of(format, digits);
    if (format.starts_with('.')) format.remove_prefix(1);
    take_any_of(format, digits);
    const std::string prefix(so_far());
    size_t count = 1;
    if (format.starts_with('v')) {
      format.remove_prefix(1);
      count = std::clamp(std::strtoul(std::string(take_any_of(format, digits)).c_str(), nullptr, 10), 1UL, 16UL);
    }
    const std::string_view length = take_any_of(format, "hlz");
    const std::string_view type = take_bytes(format, 1);
    if (type == "%") {
      out += '%';
    } else if (type.find_first_of("diouxXcpsfFeEgGaA") != 0 || record.empty()) {
      out += so_far();
    } else {
      const uint32_t size = take_u32(record);
      std::string_view argument = take_bytes(record, round_up(size, 4));
      const Conversion conversion{prefix, length, type[0]};
      for (size_t i = 0; i < count; ++i) {
        if (i > 0) out += ',';
        conversion.append(out, take_bytes(argument, size / count), strings);
      }
    }
  }
}

}  // namespace

void start_printf_buffer(std::byte* buffer) {
  const PrintfHeader header{0, printf_capacity};
  std::memcpy(buffer, &header, sizeof header);
}

std::string drain_printf_buffer(std::byte* buffer, std::span<const std::string> strings, std::string& requests) {
  PrintfHeader header{};
  std::memcpy(&header, buffer, sizeof header);
  const size_t used = std::min(header.used, printf_capacity);
  std::string text;
  for (std::string_view records(reinterpret_cast<const char*>(buffer) + sizeof header, used);;) {
    const uint32_t size = take_u32(records);
    if (size < 8) break;
    const std::string_view record = take_bytes(records, size - 4);
    if (std::string_view format = record; take_u32(format) < static_cast<uint32_t>(Request::enqueue)) {
      format_record(text, record, strings);
    } else {
      requests.append(record.data() - 4, record.size() + 4);
    }
  }
  std::memset(buffer + sizeof header, 0, used);
  start_printf_buffer(buffer);
  return text;
}

void print_printf_buffer(std::byte* buffer, std::span<const std::string> strings, std::string& requests) {
  const std::string text = drain_printf_buffer(buffer, strings, requests);
  if (text.empty()) return;
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace cruller
