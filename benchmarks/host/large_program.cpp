#include "large_program.h"

#include <random>
#include <string_view>

#include "common/error.h"

namespace cruller::bench {

std::string large_program(int kernel_count) {
  // `@` is one of four variables, and `#` is a digit.
  constexpr std::string_view statements[] = {
      "@ += in[clamp(y + # - 5, 0, height - 1) * width + clamp(x + # - 5, 0, width - 1)] * 0.#f;",
      "@ = mad(@, 0.#f, @);",
      "@ = mix(@, @, 0.#f);",
      "@ = clamp(@ - @, -#.0f, #.0f);",
      "@ = @ > @ ? @ : 0.#f * @;",
      "if (@ > 0.#f) @ = sqrt(fabs(@)) + @;",
      "@ += ((int)@ * # >> 2 & 255) / 255.0f;",
      "@ = exp(-fabs(@) * 0.#f) * @;",
      "for (int i = 0; i < min(x, #); ++i) @ += in[y * width + i];",
  };
  std::mt19937 random(1);
  std::string source;
  for (int kernel = 0; kernel < kernel_count; ++kernel) {
    source += concat("kernel void k", kernel, "(global const float* in, global float* out, int width, int height) {\n",
                     "const int x = get_global_id(0), y = get_global_id(1);\n"
                     "if (x >= width || y >= height) return;\n"
                     "float a = in[y * width + x], b = x, c = y, d = 1;\n");
    for (int line = 0; line < 44; ++line) {
      for (const char c : statements[random() % std::size(statements)])
        source += c == '@' ? "abcd"[random() % 4] : c == '#' ? "123456789"[random() % 9] : c;
      source += '\n';
    }
    source += "out[y * width + x] = a + b + c + d;\n}\n";
  }
  return source;
}

}  // namespace cruller::bench
