#include <algorithm>
#include <stdexcept>

#include "common/video.h"

#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_MAX_DIMENSIONS example::largest_side
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image.h>
#include <stb_image_write.h>

namespace example {
namespace {

class PictureReader : public Reader {
 public:
  PictureReader(std::vector<uint8_t> rgb, int width, int height) : rgb_(std::move(rgb)) {
    format.width = width;
    format.height = height;
    frame_count = 1;
  }

  /// With JPEG's colours: BT.601 over the full range.
  bool read(std::span<uint8_t> nv12) override {
    if (rgb_.empty()) return false;
    uint8_t* out = nv12.data();
    for (size_t i = 0; i < rgb_.size(); i += 3)
      *out++ = (77 * rgb_[i] + 150 * rgb_[i + 1] + 29 * rgb_[i + 2] + 128) >> 8;
    for (int y = 0; y < format.height; y += 2) {
      for (int x = 0; x < format.width; x += 2) {
        int sum[3] = {};
        for (int corner = 0; corner < 4; ++corner) {
          const size_t row = std::min(y + corner / 2, format.height - 1);
          const size_t pixel = row * format.width + std::min(x + corner % 2, format.width - 1);
          for (int channel = 0; channel < 3; ++channel) sum[channel] += rgb_[3 * pixel + channel];
        }
        *out++ = std::min(128 + ((-43 * sum[0] - 85 * sum[1] + 128 * sum[2] + 512) >> 10), 255);
        *out++ = std::min(128 + ((128 * sum[0] - 107 * sum[1] - 21 * sum[2] + 512) >> 10), 255);
      }
    }
    rgb_ = {};
    return true;
  }

 private:
  std::vector<uint8_t> rgb_;
};

/// Feeds stb, which fills in a picture that is cut short without saying so.
struct Feed {
  std::string_view rest;
  bool starved = false;

  static int read(void* self, char* out, int size) {
    Feed& feed = *static_cast<Feed*>(self);
    const size_t count = feed.rest.copy(out, size);
    feed.rest.remove_prefix(count);
    feed.starved |= count == 0 && size > 0;
    return static_cast<int>(count);
  }
  static void skip(void* self, int size) {
    Feed& feed = *static_cast<Feed*>(self);
    feed.rest.remove_prefix(std::min<size_t>(size, feed.rest.size()));
  }
  static int at_end(void* self) { return static_cast<Feed*>(self)->rest.empty(); }
};

/// Cameras store a picture as the sensor saw it, and its way up as tag 0x112 of Exif's first directory.
unsigned exif_orientation(std::string_view jpeg) {
  const size_t start = jpeg.substr(0, 1 << 16).find(std::string_view("Exif\0\0", 6));
  if (!jpeg.starts_with("\xff\xd8") || start == std::string_view::npos) return 1;
  const std::string_view tiff = jpeg.substr(start + 6);
  const auto number = [&](size_t at, size_t size) {
    size_t value = 0;
    for (size_t i = 0; i < size && at + size <= tiff.size(); ++i) {
      value = value << 8 | static_cast<uint8_t>(tiff[at + (tiff[0] == 'I' ? size - 1 - i : i)]);
    }
    return value;
  };
  const size_t directory = number(4, 4);
  for (size_t i = 0; i < number(directory, 2); ++i) {
    const size_t entry = directory + 2 + 12 * i;
    if (number(entry, 2) == 0x112) return number(entry + 8, 2);
  }
  return 1;
}

}  // namespace

std::unique_ptr<Reader> picture_reader(std::vector<uint8_t> rgb, int width, int height) {
  return std::make_unique<PictureReader>(std::move(rgb), width, height);
}

std::unique_ptr<Reader> decode_picture(const std::string& bytes, const std::string& name) {
  Feed feed{bytes};
  const stbi_io_callbacks callbacks{Feed::read, Feed::skip, Feed::at_end};
  int width = 0;
  int height = 0;
  const std::shared_ptr<uint8_t> rgba(stbi_load_from_callbacks(&callbacks, &feed, &width, &height, nullptr, 4),
                                      stbi_image_free);
  if (feed.starved || !rgba || width < 1 || height < 1) {
    const std::string reason = rgba ? "no pixels" : stbi_failure_reason();
    throw std::runtime_error("cannot read the picture " + name + ": " +
                             (feed.starved || reason == "outofdata" ? "it is cut short"
                              : reason == "too large" ? "a side is above " + std::to_string(largest_side) + " pixels"
                                                      : "it is damaged, or of a rare kind (" + reason + ")"));
  }

  const unsigned orientation = exif_orientation(bytes);
  const bool transposed = orientation >= 5 && orientation <= 8;
  const bool mirrors_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool mirrors_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  std::vector<uint8_t> rgb(size_t{3} * width * height);
  const uint8_t* in = rgba.get();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x, in += 4) {
      const size_t across = mirrors_x ? width - 1 - x : x;
      const size_t down = mirrors_y ? height - 1 - y : y;
      uint8_t* out = &rgb[3 * (transposed ? across * height + down : down * width + across)];
      for (int channel = 0; channel < 3; ++channel)
        out[channel] = 255 - (255 - in[channel]) * in[3] / 255;  // On white.
    }
  }
  return picture_reader(std::move(rgb), transposed ? height : width, transposed ? width : height);
}

std::string encode_picture(std::span<const uint8_t> rgba, const Format& format, const std::string& extension) {
  std::string bytes;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<char*>(data), size);
  };
  const int done =
      extension == ".png"   ? stbi_write_png_to_func(append, &bytes, format.width, format.height, 4, rgba.data(), 0)
      : extension == ".bmp" ? stbi_write_bmp_to_func(append, &bytes, format.width, format.height, 4, rgba.data())
                            : stbi_write_jpg_to_func(append, &bytes, format.width, format.height, 4, rgba.data(), 92);
  if (!done) throw std::runtime_error("cannot encode the picture: out of memory");
  return bytes;
}

}  // namespace example
