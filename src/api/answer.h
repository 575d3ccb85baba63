// The clGet...Info calls.
#pragma once

#include <cstring>
#include <ranges>
#include <string>
#include <string_view>

#include "api/handle.h"

namespace cruller::api {

/// The bytes that answer a query: of a value, an array, or a text with its NUL.
class Answer {
 public:
  template <class T>
  Answer(const T& value) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      bytes_ = std::string_view(value);
      bytes_ += '\0';
    } else if constexpr (std::ranges::contiguous_range<T>) {
      const auto bytes = std::as_bytes(std::span(value));
      bytes_.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    } else if constexpr (std::is_same_v<T, bool>) {
      *this = cl_bool{value};
    } else {
      *this = std::span(&value, 1);
    }
  }

  void deliver(size_t room, void* out, size_t* size) const {
    if (out) {
      require(room >= bytes_.size(), CL_INVALID_VALUE, "the answer needs ", bytes_.size(), " bytes, not ", room);
      std::memcpy(out, bytes_.data(), bytes_.size());
    }
    if (size) *size = bytes_.size();
  }

 private:
  std::string bytes_;
};

[[noreturn]] inline void unknown_query(cl_uint name) { fail(CL_INVALID_VALUE, "there is no query ", name, " here"); }

}  // namespace cruller::api
