#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cruller::test {

std::filesystem::path source_dir();
std::filesystem::path build_dir();

std::string read_file(const std::filesystem::path& path);

/// A new, private folder that is removed with all it holds.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// Writes a file below the folder, making its parents, and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace cruller::test
