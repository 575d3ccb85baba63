#include "api/photograph.h"

#include <cmath>
#include <stdexcept>
#include <string>

#define STBI_ONLY_JPEG
#define STB_IMAGE_IMPLEMENTATION
#include <stb_image.h>

namespace cruller::test {

Photograph::Photograph() {
  const std::string path = "/usr/share/matplotlib/mpl-data/sample_data/grace_hopper.jpg";
  uint8_t* pixels = stbi_load(path.c_str(), &plane_.width, &plane_.height, nullptr, 1);
  if (!pixels) throw std::runtime_error("cannot read " + path + "; run scripts/install-packages test");
  plane_.pixels.assign(pixels, pixels + ptrdiff_t{plane_.width} * plane_.height);
  stbi_image_free(pixels);
}

Plane Photograph::frame(int left, int top, int width, int height) const {
  Plane frame{width, height, {}};
  for (int y = top; y < top + 4 * height; y += 4) {
    for (int x = left; x < left + 4 * width; x += 4) {
      int sum = 8;
      for (int i = 0; i < 16; ++i) sum += plane_.at(x + i % 4, y + i / 4);
      frame.pixels.push_back(sum / 16);
    }
  }
  return frame;
}

bool is_textured(const Plane& plane, int left, int top) {
  double xx = 0, xy = 0, yy = 0;
  for (int y = top; y < top + 16; ++y) {
    for (int x = left; x < left + 16; ++x) {
      const double across = (plane.at(x + 1, y) - plane.at(x - 1, y)) / 2.0;
      const double down = (plane.at(x, y + 1) - plane.at(x, y - 1)) / 2.0;
      xx += across * across;
      xy += across * down;
      yy += down * down;
    }
  }
  const double smaller_eigenvalue = (xx + yy) / 2 - std::hypot((xx - yy) / 2, xy);
  return smaller_eigenvalue >= 16 * 256;
}

}  // namespace cruller::test
