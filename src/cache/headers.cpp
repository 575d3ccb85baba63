#include "cache/headers.h"

#include "common/limits.h"

namespace cruller::cache {

Headers::Headers() : source_([](const std::string& path) { return read_regular_file(path, limits::source_size); }) {}

const Headers::File& Headers::file(const std::string& path) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  if (files_.size() >= limits::header_lookups) {
    throw Error("the build looks for more headers than the limit of ", limits::header_lookups);
  }
  File file{source_(path), {}};
  if (file.text) {
    if (file.text->size() > limits::headers_size - total_size_) {
      throw Error("with ", path, ", the headers are larger than the limit of ", limits::headers_size >> 20, " MiB");
    }
    total_size_ += file.text->size();
    file.content = hash(*file.text);
  }
  return files_.emplace(path, std::move(file)).first->second;
}

const Lookup* Headers::first_changed(std::span<const Lookup> lookups) {
  for (const Lookup& lookup : lookups) {
    if (file(lookup.path).content != lookup.content) return &lookup;
  }
  return nullptr;
}

}  // namespace cruller::cache
