// The encoding under every stored format and the wire protocol:
//
//   integer, enum, bool  = its bytes, little-endian
//   string               = count:u32 byte*
//   vector               = count:u32 element*
//   array                = element*
//   optional             = present:u8 element?
//   struct               = the members that its `fields` method names, in that order
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "common/error.h"

namespace cruller {

static_assert(std::endian::native == std::endian::little);

class Writer {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }
  std::string bytes;

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      const_cast<T&>(value).fields(*this);  // One `fields` serves both directions; a Writer changes nothing.
    }
  }
  void put(const std::string& text) {
    put_count(text.size());
    bytes += text;
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put_count(items.size());
    for (const T& item : items) put(item);
  }
  template <class T, size_t N>
  void put(const std::array<T, N>& items) {
    for (const T& item : items) put(item);
  }
  template <class T>
  void put(const std::optional<T>& item) {
    put(item.has_value());
    if (item) put(*item);
  }
  void put_count(size_t count) {
    if (count > UINT32_MAX) throw Error("cannot store a field of ", count, " elements");
    put(static_cast<uint32_t>(count));
  }
};

/// Throws Error, naming `what`, if the bytes end early. Enums are not checked against their range.
class Reader {
 public:
  Reader(std::string_view bytes, std::string_view what) : rest_(bytes), what_(what) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }
  std::string_view take(size_t size) {
    if (size > rest_.size()) throw Error(what_, " is cut short");
    auto taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::string_view rest() const { return rest_; }

 private:
  template <class T>
  void get(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      value = take(1)[0] != 0;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else {
      value.fields(*this);
    }
  }
  void get(std::string& text) { text = take(get_count()); }
  template <class T>
  void get(std::vector<T>& items) {
    items.clear();
    for (uint32_t count = get_count(); count > 0; --count) get(items.emplace_back());
  }
  template <class T, size_t N>
  void get(std::array<T, N>& items) {
    for (T& item : items) get(item);
  }
  template <class T>
  void get(std::optional<T>& item) {
    item.reset();
    if (take(1)[0] != 0) get(item.emplace());
  }
  uint32_t get_count() {
    uint32_t count = 0;
    get(count);
    return count;
  }

  std::string_view rest_;
  std::string_view what_;
};

template <class T>
std::string encode(const T& value) {
  Writer writer;
  writer(value);
  return std::move(writer.bytes);
}

template <class T>
T decode(std::string_view bytes, std::string_view what) {
  Reader reader(bytes, what);
  T value{};
  reader(value);
  if (!reader.rest().empty()) throw Error(what, " has ", reader.rest().size(), " bytes after its end");
  return value;
}

}  // namespace cruller
