// The clGet...Info calls.
#pragma once

#include <algorithm>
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

/// A list of names and values that ends with a 0, as the host gave it.
template <class Word>
class Properties {
 public:
  Properties() = default;
  /// `repeated` is the code for a name that comes twice.
  Properties(const Word* list, cl_int repeated) {
    for (; list && *list != 0; list += 2) {
      require(!find(list[0]), repeated, "property ", list[0], " is given twice");
      words_.insert(words_.end(), list, list + 2);
    }
    if (list) words_.push_back(0);
  }

  const Word* find(Word name) const {
    for (size_t i = 0; i + 1 < words_.size(); i += 2) {
      if (words_[i] == name) return &words_[i + 1];
    }
    return nullptr;
  }
  Word get(Word name, Word otherwise) const { return find(name) ? *find(name) : otherwise; }
  void allow_only(std::initializer_list<Word> names, cl_int code) const {
    for (size_t i = 0; i + 1 < words_.size(); i += 2) {
      require(std::ranges::count(names, words_[i]) > 0, code, "property ", words_[i], " is not supported here");
    }
  }
  const std::vector<Word>& words() const { return words_; }

 private:
  std::vector<Word> words_;
};

template <class Names>
std::string join_names(const Names& names, char separator) {
  std::string text;
  for (const auto& name : names) {
    if (!text.empty()) text += separator;
    text += name;
  }
  return text;
}

/// The names of a list, without the spaces around them.
inline std::vector<std::string> split_names(std::string_view list, char separator) {
  std::vector<std::string> names;
  for (size_t at = 0, end = 0; at < list.size(); at = end + 1) {
    end = std::min(list.find(separator, at), list.size());
    std::string name(list.substr(at, end - at));
    std::erase(name, ' ');
    if (!name.empty()) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace cruller::api
