// YUV4MPEG2, as yuv4mpeg(5) describes it and ffmpeg writes it:
//
//   clip  = "YUV4MPEG2" (" " tag)* "\n" frame*
//   frame = "FRAME" (" " tag)* "\n" luma cb cr
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "common/video.h"

namespace example {
namespace {

struct Sampling {
  std::string_view name;
  int x_shift;
  int y_shift;
  int planes;
};

constexpr Sampling samplings[] = {{"420", 1, 1, 3},      {"422", 1, 0, 3}, {"411", 2, 0, 3},
                                  {"444alpha", 0, 0, 4}, {"444", 0, 0, 3}, {"mono", 0, 0, 1}};

class Y4mReader : public Reader {
 public:
  Y4mReader(File file, std::string name) : file_(std::move(file)), name_(std::move(name)) {
    is_clip = true;
    format.full_range = false;
    format.timing.clear();
    const std::string header = line();
    if (!header.ends_with('\n')) fail("its header has no end");
    for (size_t at = 0, end = 0; at < header.size(); at = end + 1) {
      end = header.find_first_of(" \n", at);
      if (end > at) take_tag(header.substr(at, end - at));
    }
    if (std::min(format.width, format.height) < 1 || std::max(format.width, format.height) > largest_side) {
      fail("its width and height must be from 1 to " + std::to_string(largest_side));
    }
    format.bt709 = format.height > 576;  // Y4M does not say, and players guess this way.
    chroma_width_ = ((format.width - 1) >> sampling_->x_shift) + 1;
    chroma_size_ = chroma_width_ * (((format.height - 1) >> sampling_->y_shift) + 1);
    planes_.resize((format.pixels() + (sampling_->planes - 1) * chroma_size_) * (depth_ > 8 ? 2 : 1));
    if (struct stat status{}; fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode)) {
      frame_count = (status.st_size - std::ftell(file_.get())) / (planes_.size() + sizeof "FRAME");
    }
  }

  bool read(std::span<uint8_t> nv12) override {
    const std::string marker = line();
    if (marker.empty() && frames_ == 0) fail("it has no frames");
    if (marker.empty()) return false;
    const std::string frame = "frame " + std::to_string(++frames_);
    if (!marker.starts_with("FRAME") && !std::feof(file_.get())) fail(frame + " does not start with FRAME");
    if (std::fread(planes_.data(), 1, planes_.size(), file_.get()) != planes_.size())
      fail("it ends in the middle of " + frame);

    if (depth_ > 8) {
      for (size_t i = 0; i < planes_.size() / 2; ++i)
        planes_[i] = (planes_[2 * i] | planes_[2 * i + 1] << 8) >> (depth_ - 8);
    }
    uint8_t* out = std::copy_n(planes_.data(), format.pixels(), nv12.data());
    if (sampling_->planes == 1) return std::fill(out, nv12.data() + nv12.size(), 128), true;
    for (int y = 0; y < format.height; y += 2) {
      const uint8_t* row = &planes_[format.pixels() + (y >> sampling_->y_shift) * chroma_width_];
      for (int x = 0; x < format.width; x += 2) {
        *out++ = row[x >> sampling_->x_shift];
        *out++ = row[chroma_size_ + (x >> sampling_->x_shift)];
      }
    }
    return true;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw std::runtime_error("cannot read the clip " + name_ + ": " + cause);
  }

  std::string line() {
    char text[1024];
    return std::fgets(text, sizeof text, file_.get()) ? std::string(1, text[0]) + (text[0] ? text + 1 : "") : "";
  }

  void take_tag(const std::string& tag) {
    const auto number = [](const char* text) {
      return static_cast<int>(std::clamp(std::strtol(text, nullptr, 10), 0L, 1L << 30));
    };
    if (tag[0] == 'W') format.width = number(&tag[1]);
    if (tag[0] == 'H') format.height = number(&tag[1]);
    if (tag[0] == 'F' || tag[0] == 'A' || tag[0] == 'I') format.timing += " " + tag;
    if (tag == "XCOLORRANGE=FULL") format.full_range = true;
    if (tag[0] != 'C') return;
    sampling_ = std::ranges::find_if(
        samplings, [&](const Sampling& row) { return tag.compare(1, row.name.size(), row.name) == 0; });
    if (sampling_ == std::end(samplings)) fail("its colour space " + tag.substr(1) + " is not known");
    const char* rest = &tag[1 + sampling_->name.size()];  // Such as `p10`, or where the chroma is sited.
    depth_ = std::max(number(rest + (*rest == 'p')), 8);
    if (depth_ > 16) fail("it has more than 16 bits a sample");
  }

  File file_;
  std::string name_;
  const Sampling* sampling_ = samplings;
  int depth_ = 8;
  size_t chroma_width_ = 0;
  size_t chroma_size_ = 0;
  std::vector<uint8_t> planes_;
  size_t frames_ = 0;
};

}  // namespace

std::unique_ptr<Reader> open_y4m(File file, const std::string& name) {
  return std::make_unique<Y4mReader>(std::move(file), name);
}

std::string y4m_header(const Format& format) {
  return std::string(y4m_magic) + " W" + std::to_string(format.width) + " H" + std::to_string(format.height) +
         format.timing + " C420jpeg XCOLORRANGE=" + (format.full_range ? "FULL\n" : "LIMITED\n");
}

}  // namespace example
