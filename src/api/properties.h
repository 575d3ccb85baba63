#pragma once

#include <algorithm>
#include <vector>

#include "runtime/opencl.h"

namespace cruller::api {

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

}  // namespace cruller::api
