#include "support/folders.h"

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <stdexcept>

namespace cruller::test {

std::filesystem::path source_dir() { return SOURCE_DIR; }
std::filesystem::path build_dir() { return BUILD_DIR; }

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

TempDir::TempDir() {
  std::string name = std::filesystem::temp_directory_path() / "cruller-test-XXXXXX";
  if (!mkdtemp(name.data())) throw std::runtime_error("cannot create " + name);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempDir::write(const std::filesystem::path& name, std::string_view content) const {
  auto file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace cruller::test
