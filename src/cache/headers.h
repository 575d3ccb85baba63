#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/hash.h"
#include "common/wire.h"

namespace cruller::cache {

/// One path that the compiler asked for, and what was there.
struct Lookup {
  std::string path;
  std::optional<Digest> content;  ///< Nothing if there was no such file.

  bool operator==(const Lookup&) const = default;
  void fields(auto& f) { f(path, content); }
};

/// The headers as one build sees them. Each is read once, so that what is hashed is what is compiled, even if the
/// file changes meanwhile. Throws Error if a file cannot be read, or the build passes a limit of common/limits.h.
class Headers {
 public:
  /// From the file system.
  Headers();
  explicit Headers(wire::FileSource source) : source_(std::move(source)) {}

  const std::optional<std::string>& text(const std::string& path) { return file(path).text; }
  Lookup look_up(const std::string& path) { return {path, file(path).content}; }

  /// The first look-up that has another answer now, or null. Those after it are not tried: a compile would not
  /// have asked for them.
  const Lookup* first_changed(std::span<const Lookup> lookups);

 private:
  struct File {
    std::optional<std::string> text;
    std::optional<Digest> content;
  };
  const File& file(const std::string& path);

  wire::FileSource source_;
  std::map<std::string, File> files_;
  size_t total_size_ = 0;
};

}  // namespace cruller::cache
