// Pictures and clips, read and written as frames. Failures are thrown as std::runtime_error, and name the cause.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace example {

inline constexpr int largest_side = 16384;

struct Format {
  int width = 0;
  int height = 0;
  bool full_range = true;
  bool bt709 = false;             ///< Or else BT.601.
  std::string timing = " F25:1";  ///< Y4M's tags for the frame rate, the interlacing and the pixels' shape.

  int chroma_width() const { return (width + 1) / 2; }
  int chroma_height() const { return (height + 1) / 2; }
  size_t pixels() const { return size_t{1} * width * height; }
  size_t frame_size() const { return pixels() + size_t{2} * chroma_width() * chroma_height(); }
};

/// Gives frames as NV12, which is what decoders give: a plane of luma, then one of interleaved, halved chroma.
class Reader {
 public:
  virtual ~Reader() = default;
  /// False at the end.
  virtual bool read(std::span<uint8_t> nv12) = 0;

  Format format;
  bool is_clip = false;
  std::optional<size_t> frame_count;
};

/// A PNG, JPEG or BMP picture, or a Y4M clip. `-` is standard input.
std::unique_ptr<Reader> open_input(const std::string& path);
/// A test card.
std::unique_ptr<Reader> generate_input();

/// Writes a picture or a clip, as the name says. `-` is Y4M on standard output. It makes no file before the first
/// frame.
class Writer {
 public:
  Writer(std::string path, const std::string& input_path, Format format);

  bool is_clip() const { return is_clip_; }
  /// RGBA for a picture. For a clip, planes of luma, Cb and Cr.
  size_t frame_size() const { return is_clip_ ? format_.frame_size() : 4 * format_.pixels(); }
  void write(std::span<const uint8_t> frame);

 private:
  std::string path_;
  Format format_;
  bool is_clip_;
  std::shared_ptr<FILE> file_;
};

// The formats behind those.

using File = std::shared_ptr<FILE>;
inline constexpr std::string_view y4m_magic = "YUV4MPEG2";

/// The magic has been read.
std::unique_ptr<Reader> open_y4m(File file, const std::string& name);
std::string y4m_header(const Format& format);
std::unique_ptr<Reader> decode_picture(const std::string& bytes, const std::string& name);
/// Of three bytes a pixel.
std::unique_ptr<Reader> picture_reader(std::vector<uint8_t> rgb, int width, int height);
/// `extension` is `.png`, `.jpg`, `.jpeg` or `.bmp`.
std::string encode_picture(std::span<const uint8_t> rgba, const Format& format, const std::string& extension);

}  // namespace example
