// Statements on images, and on numbers as small as pixels are.
#include <algorithm>
#include <cstring>

#include "common/error.h"
#include "generator/writer.h"

namespace cruller::test {
namespace {

Value pixel_expression(Writer& w, int depth) {
  if (depth == 0) {
    const Integer type = w.pick({uchar_type, uchar_type, uchar_type, Integer{8, true}, ushort_type, Integer{16, true}});
    const Value place = apply(w.id(), "*", w.literal(w.pick({1, 1, 1, 2, 3})));
    return w.input(apply(place, "+", w.literal(w.below(8))), type).as(int_type);
  }
  const Value a = pixel_expression(w, depth - 1);
  switch (w.below(8)) {
    case 0: return apply(a, "*", w.uniform(w.below(w.pick({8, 300, 20000})) - 2));
    case 1: return apply(apply(a, "+", w.literal(w.below(3))), ">>", w.literal(1 + w.below(9)));
    case 2: return apply(apply(a, "max", w.literal(0)), "min", w.literal(w.pick({255, 65535, 32767})));
    case 3: return apply(a, "/", w.uniform(1 + w.below(50)));
    case 4: {
      const Value b = pixel_expression(w, depth - 1);
      return choose(apply(a, "<", b), apply(b, "-", a), w.one_in(2) ? a : apply(a, "-", b));
    }
    default: {
      const std::string operation = w.pick({"+", "+", "+", "-", "*", "min", "max", "|"});
      return apply(a, operation, pixel_expression(w, depth - 1));
    }
  }
}

}  // namespace

void pixel_arithmetic(Writer& w) {
  const Value value = pixel_expression(w, 1 + w.below(4));
  w.keep(value.as(w.pick({uchar_type, ushort_type, int_type})));
}

void sort_samples(Writer& w) {
  const Integer type{w.pick({8, 8, 16}), w.one_in(3)}, wide = w.pick({int_type, uint_type});
  std::array<Value, 4> samples;
  for (Value& sample : samples)
    sample = w.named(w.input(apply(w.id(), "+", w.literal(w.below(9))), w.one_in(8) ? uchar_type : type).as(wide));
  for (int steps = 2 + w.below(4); steps > 0; --steps) {
    const size_t first = w.below(samples.size());
    Value &a = samples[first], &b = samples[(first + 1 + w.below(3)) % samples.size()];
    const Value lower = w.named(apply(a, "min", b));
    b = w.named(apply(a, "max", b));
    a = lower;
  }
  for (const Value& sample : samples) w.keep(sample);
}

void three_byte_pixel(Writer& w) {
  const Value number = w.one_in(2) ? apply(w.input(w.id()).as(int_type), "&", w.literal(7)) : w.id();
  const Value offset = apply(number, "*", w.literal(w.pick({1, 3, 3, 7})));
  // At one end of the buffer or the other.
  const Value start = w.named(w.one_in(2) ? offset : apply(w.uniform(Writer::input_size - 3), "-", offset));
  const std::string pixel = w.new_name();
  w.text += concat("uchar3 ", pixel, " = vload3(0, in + ", start.text, ");\n");
  for (int channel = 0; channel < 3; ++channel) {
    Value byte = w.input(apply(start, "+", w.literal(channel)));
    byte.text = concat(pixel, ".s", channel);
    w.keep(byte);
  }
}

void filter_image(Writer& w) {
  HostedKernel& kernel = w.kernel;
  const size_t channels = w.pick({1, 2, 4}), size = w.pick({1, 1, 2});
  kernel.format = {channels == 1   ? cl_channel_order{CL_R}
                   : channels == 2 ? cl_channel_order{CL_RG}
                                   : cl_channel_order{CL_RGBA},
                   size == 1 ? cl_channel_type{CL_UNSIGNED_INT8} : cl_channel_type{CL_UNSIGNED_INT16}};
  const int64_t width = 1 + w.below(std::min<size_t>(w.width() + 4, 128)), height = 1 + w.below(8);
  kernel.picture_size = {static_cast<size_t>(width), static_cast<size_t>(height)};
  const bool has_border = w.one_in(2);
  const Value across = apply(w.x(), "*", w.literal(w.pick({1, 1, 2, -1})));
  const Value x = apply(across, "+", w.uniform(w.pick({0, -2, 3, 40, INT32_MAX - 20})));
  const Value y = apply(w.y(), "-", w.uniform(w.below(2)));
  const std::string pixel = w.new_name();
  w.text += concat("const sampler_t edges = ", has_border ? "CLK_ADDRESS_CLAMP" : "CLK_ADDRESS_CLAMP_TO_EDGE",
                   " | CLK_FILTER_NEAREST;\nuint4 ", pixel, " = read_imageui(picture, edges, (int2)(", x.text, ", ",
                   y.text, "));\nwrite_imageui(canvas, (int2)(x, y), ", pixel, ");\n");
  const size_t pixel_size = channels * size;
  kernel.expected.canvas.resize(w.items() * pixel_size);
  for (size_t i = 0; i < w.items(); ++i) {
    const auto column = static_cast<int64_t>(x.at[i]), row = static_cast<int64_t>(y.at[i]);
    const int64_t in_x = std::clamp<int64_t>(column, 0, width - 1), in_y = std::clamp<int64_t>(row, 0, height - 1);
    if (!has_border || (in_x == column && in_y == row))
      std::memcpy(&kernel.expected.canvas[i * pixel_size], &kernel.in[(in_y * width + in_x) * pixel_size], pixel_size);
  }
  w.keep(w.known(pixel + ".x", uint_type, [&](const Visit& visit) {
    uint64_t first = 0;
    std::memcpy(&first, &kernel.expected.canvas[visit.item * pixel_size], size);
    return first;
  }));
}

}  // namespace cruller::test
