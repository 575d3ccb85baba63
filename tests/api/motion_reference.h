// Motion estimation as docs/beignet.md states it, one pixel at a time.
#pragma once

#include <CL/cl_ext.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <vector>

namespace cruller::test {

struct Plane {
  int width;
  int height;
  std::vector<uint8_t> pixels;

  int at(int x, int y) const { return pixels[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)]; }
  /// At a place in quarters of a pixel.
  int between(int qx, int qy) const {
    const int x = qx >> 2, y = qy >> 2, right = qx & 3, down = qy & 3;
    if (right == 0 && down == 0) return at(x, y);
    return ((4 - down) * ((4 - right) * at(x, y) + right * at(x + 1, y)) +
            down * ((4 - right) * at(x, y + 1) + right * at(x + 1, y + 1)) + 8) /
           16;
  }
};

using Vector = std::array<int16_t, 2>;

struct MotionField {
  std::vector<Vector> vectors;
  std::vector<uint16_t> residuals;
};

struct MotionSearch {
  const Plane& source;
  const Plane& reference;
  cl_motion_estimation_desc_intel modes;
  std::array<int, 2> corner;
  std::array<int, 2> extent;
  std::vector<Vector> predictors = {};

  int size() const { return 16 >> modes.mb_block_type; }

  int distortion(int left, int top, int qx, int qy) const {
    constexpr int haar[4][4] = {{1, 1, 1, 1}, {1, 1, -1, -1}, {1, -1, 0, 0}, {0, 0, 1, -1}};
    int sum = 0;
    for (int y = top; y < top + size(); y += 4) {
      for (int x = left; x < left + size(); x += 4) {
        int difference[16];
        for (int i = 0; i < 16; ++i) {
          difference[i] =
              source.at(x + i % 4, y + i / 4) - reference.between(4 * (x + i % 4) + qx, 4 * (y + i / 4) + qy);
        }
        for (int k = 0; k < 16; ++k) {
          int term = modes.sad_adjust_mode ? 0 : difference[k];
          for (int i = 0; modes.sad_adjust_mode && i < 16; ++i)
            term += haar[k / 4][i / 4] * haar[k % 4][i % 4] * difference[i];
          sum += std::abs(term);
        }
      }
    }
    return sum;
  }

  void search_block(int left, int top, Vector predictor, MotionField& field) const {
    const bool wide = modes.search_path_type == CL_ME_SEARCH_PATH_RADIUS_16_12_INTEL;
    const int rx = wide ? 16 : modes.search_path_type == CL_ME_SEARCH_PATH_RADIUS_4_4_INTEL ? 4 : 2;
    const int ry = wide ? 12 : rx;
    int best = INT_MAX;
    Vector found{};
    const auto consider = [&](int qx, int qy) {
      if (const int cost = distortion(left, top, qx, qy); cost < best) {
        best = cost;
        found = {static_cast<int16_t>(qx), static_cast<int16_t>(qy)};
      }
    };
    for (int dy = -ry; dy < ry; ++dy) {
      for (int dx = -rx; dx < rx; ++dx) consider((predictor[0] & ~3) + 4 * dx, (predictor[1] & ~3) + 4 * dy);
    }
    for (unsigned level = 0; level < modes.subpixel_mode; ++level) {
      const Vector centre = found;
      for (int i = 0; i < 9; ++i)
        consider(centre[0] + (i % 3 - 1) * (2 >> level), centre[1] + (i / 3 - 1) * (2 >> level));
    }
    field.vectors.push_back(found);
    field.residuals.push_back(std::min(best, 65535));
  }

  MotionField expected() const {
    const int across = (extent[0] + 15) / 16;
    MotionField field;
    for (int y = 0; y < (extent[1] + 15) / 16 * 16; y += size()) {
      for (int x = 0; x < across * 16; x += size()) {
        search_block(corner[0] + x, corner[1] + y, predictors.empty() ? Vector{} : predictors[y / 16 * across + x / 16],
                     field);
      }
    }
    return field;
  }
};

}  // namespace cruller::test
