#include "common/video.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <stdexcept>

namespace example {
namespace {

using namespace std::string_view_literals;

struct Signature {
  size_t offset;
  std::string_view bytes;
  const char* foreign;  ///< What to call it, if it is not a picture that can be read.
};

constexpr Signature signatures[] = {
    {0, "\x89PNG", nullptr},  {0, "\xff\xd8", nullptr},         {0, "BM", nullptr},
    {0, "GIF8", "a GIF"},     {0, "RIFF", "WebP or AVI"},       {0, "II*\0"sv, "a TIFF"},
    {0, "MM\0*"sv, "a TIFF"}, {4, "ftyp", "MP4, HEIC or AVIF"}, {0, "\x1a\x45\xdf\xa3", "Matroska or WebM"},
};

[[noreturn]] void fail_on_file(const char* action, const std::string& name) {
  throw std::runtime_error(std::string("cannot ") + action + " " + name + ": " + std::strerror(errno));
}

File open_file(const std::string& path, bool writes) {
  if (path == "-") return {File(), writes ? stdout : stdin};
  FILE* file = std::fopen(path.c_str(), writes ? "wb" : "rb");
  if (!file) fail_on_file(writes ? "write" : "read", path);
  return {file, std::fclose};
}

std::string read_some(FILE* file, size_t size, const std::string& name) {
  std::string bytes(size, '\0');
  bytes.resize(std::fread(bytes.data(), 1, size, file));
  if (std::ferror(file)) fail_on_file("read", name);
  return bytes;
}

std::string extension_of(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  return extension;
}

}  // namespace

std::unique_ptr<Reader> open_input(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  File file = open_file(path, false);
  std::string bytes = read_some(file.get(), y4m_magic.size(), name);
  if (bytes == y4m_magic) return open_y4m(std::move(file), name);
  if (bytes.empty()) throw std::runtime_error(name + " is empty");

  const auto* known = std::ranges::find_if(signatures, [&](const Signature& signature) {
    return bytes.size() > signature.offset &&
           bytes.compare(signature.offset, signature.bytes.size(), signature.bytes) == 0;
  });
  if (known == std::end(signatures)) throw std::runtime_error(name + " is not PNG, JPEG, BMP or Y4M");
  if (known->foreign) {
    throw std::runtime_error(name + " is " + known->foreign +
                             ", not PNG, JPEG, BMP or Y4M; convert it with `ffmpeg -i FILE -pix_fmt yuv420p clip.y4m`");
  }
  while (!std::feof(file.get())) bytes += read_some(file.get(), 1 << 20, name);
  return decode_picture(bytes, name);
}

std::unique_ptr<Reader> generate_input() {
  constexpr int width = 1280;
  constexpr int height = 720;
  std::vector<uint8_t> rgb(size_t{3} * width * height);
  uint8_t* out = rgb.data();
  // Colour bars that fade downwards, under rings that grow ever finer.
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int bar = 7 - x * 8 / width;
      const int distance = (x - width / 2) * (x - width / 2) + (y - height / 2) * (y - height / 2);
      for (const int bit : {2, 4, 1}) {
        *out++ = distance < 240 * 240 ? 30 + 3 * std::abs(distance / 16 % 128 - 64)
                                      : (bar & bit ? 235 : 20) * (height - y) / height;
      }
    }
  }
  return picture_reader(std::move(rgb), width, height);
}

Writer::Writer(std::string path, const std::string& input_path, Format format)
    : path_(std::move(path)), format_(std::move(format)), is_clip_(path_ == "-" || extension_of(path_) == ".y4m") {
  constexpr std::string_view pictures[] = {".png", ".jpg", ".jpeg", ".bmp"};
  if (!is_clip_ && std::ranges::count(pictures, extension_of(path_)) == 0) {
    throw std::runtime_error("cannot write " + path_ + ": its name must end in .png, .jpg, .bmp or .y4m");
  }
  if (std::error_code error; std::filesystem::equivalent(path_, input_path == "-" ? "/dev/stdin" : input_path, error)) {
    throw std::runtime_error("will not write " + path_ + ", which is the input");
  }
}

void Writer::write(std::span<const uint8_t> frame) {
  const auto put = [this](const auto& bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail_on_file("write", path_);
  };
  if (!file_) {
    file_ = open_file(path_, true);
    if (is_clip_) put(y4m_header(format_));
  }
  if (is_clip_) {
    put("FRAME\n"sv);
    put(frame);
  } else {
    put(encode_picture(frame, format_, extension_of(path_)));
  }
  if (std::fflush(file_.get()) != 0) fail_on_file("write", path_);
}

}  // namespace example
