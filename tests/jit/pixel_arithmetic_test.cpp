// What some processor has an instruction for, at the edges of its range, against the host.
#include <cmath>
#include <numeric>

#include "builtins/bench.h"

namespace cruller::test {
namespace {

constexpr size_t pixel_count = 203;  // Whole packets and a part of one.

template <class T>
std::vector<T> edgy_values(size_t count, unsigned seed) {
  using Limits = std::numeric_limits<T>;
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values) {
    const T edges[] = {Limits::lowest(), Limits::max(), Limits::quiet_NaN(), Limits::infinity()};
    const int whole = static_cast<int>(random()) >> random() % 32;
    value = random() % 4 == 0 ? edges[random() % 4] : static_cast<T>(std::is_integral_v<T> ? whole : whole / 2.0f);
  }
  return values;
}

/// `expression` gives out[i] from a and b, which have `width` elements for each work-item.
template <class Out, class In>
void check_pixels(const char* out, const char* in, size_t width, const std::string& expression, const auto& expected) {
  INFO(expression);
  const Session cl(devices().front());
  const std::vector a = edgy_values<In>(pixel_count * width, 1), b = edgy_values<In>(pixel_count * width, 2);
  const Kernel kernel =
      cl.kernel(concat("kernel void run(global ", out, "* out, global const ", in, "* a, global const ", in,
                       "* b) { int i = get_global_id(0); out[i] = ", expression, "; }"),
                "run", "-cl-std=CL3.0 -cruller-verify");
  std::vector<Out> right(pixel_count);
  for (size_t i = 0; i < pixel_count; ++i) right[i] = static_cast<Out>(expected(&a[i * width], &b[i * width]));
  const Mem results = cl.buffer(std::vector<Out>(pixel_count));
  cl.run(kernel, {{pixel_count}}, results, cl.buffer(a), cl.buffer(b));
  CHECK(cl.read<Out>(results) == right);
}

template <class T>
double saturated(double value) {
  return std::isnan(value) ? 0
                           : std::clamp<double>(value, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max());
}

template <class T>
void check_saturations(const char* name) {
  const std::string convert = concat("convert_", name, "_sat");
  check_pixels<T, float>(name, "float", 1, convert + "(a[i])", [](auto* a, auto*) { return saturated<T>(*a); });
  check_pixels<T, float>(name, "float", 1, convert + "_rte(a[i])",
                         [](auto* a, auto*) { return saturated<T>(std::nearbyint(*a)); });
  check_pixels<T, int32_t>(name, "int", 1, convert + "(a[i])", [](auto* a, auto*) { return saturated<T>(*a); });
  check_pixels<T, uint32_t>(name, "uint", 1, convert + "(a[i])", [](auto* a, auto*) { return saturated<T>(*a); });
  check_pixels<T, T>(name, name, 1, "add_sat(a[i], b[i])", [](auto* a, auto* b) { return saturated<T>(*a + *b); });
  check_pixels<T, T>(name, name, 1, "sub_sat(a[i], b[i])", [](auto* a, auto* b) { return saturated<T>(*a - *b); });
}

}  // namespace

TEST_CASE("conversions and sums saturate") {
  check_saturations<uint8_t>("uchar");
  check_saturations<int8_t>("char");
  check_saturations<uint16_t>("ushort");
  check_saturations<int16_t>("short");
  check_pixels<int8_t, float>("char", "float", 1, "fmin(fmax(a[i], -100), 100)",
                              [](auto* a, auto*) { return std::fmin(std::fmax(*a, -100), 100); });
}

TEST_CASE("a fused multiply-add rounds once, however little is known of its terms", "[by-processor]") {
  const auto check_bytes = [](const std::string& expression, const auto& expected) {
    check_pixels<float, uint8_t>("float", "uchar", 1, expression, [&](auto* a, auto* b) { return expected(*a, *b); });
  };
  check_bytes("fma(a[i], 0.375f, b[i] * 0.1f)", [](float a, float b) { return std::fma(a, 0.375F, b * 0.1F); });
  check_bytes("fma(a[i], 0.3f, fma(b[i], 0.7f, 0))",
              [](float a, float b) { return std::fma(a, 0.3F, std::fma(b, 0.7F, 0.0F)); });
  // The product is halfway between two floats, and the addend, which a double would lose, decides.
  check_bytes("fma((float)(a[i] | 129), 131073.0f, (b[i] - 128) * 0x1p-60f)",
              [](int a, float b) { return std::fma(static_cast<float>(a | 129), 131073.0F, (b - 128) * 0x1p-60F); });
  check_bytes("fma((float)(a[i] | 129), 131073.0f, b[i] - 128.0f)",
              [](int a, float b) { return std::fma(static_cast<float>(a | 129), 131073.0F, b - 128); });
}

TEST_CASE("pixels of three channels, whole and in pairs", "[by-processor]") {
  const Session cl(devices().front());
  const std::vector in = edgy_values<uint8_t>(pixel_count * 12, 3);
  const auto check_bytes = [&](const std::string& body, size_t per_item, const auto& expected) {
    INFO(body);
    const Kernel kernel = cl.kernel(
        "kernel void run(global uchar* out, global const uchar* in) { int i = get_global_id(0); " + body + "}", "run");
    std::vector<uint8_t> right(pixel_count * per_item);
    for (size_t at = 0; at < right.size(); ++at) right[at] = expected(at);
    const Mem results = cl.buffer(std::vector<uint8_t>(right.size()));
    cl.run(kernel, {{pixel_count}}, results, cl.buffer(in));
    CHECK(cl.read<uint8_t>(results) == right);
  };
  check_bytes("vstore3(convert_uchar3_sat_rte(convert_float3(vload3(i + 1, in)) * 1.5f), i, out);", 3,
              [&](size_t at) { return saturated<uint8_t>(std::nearbyint(in[at + 3] * 1.5)); });
  check_bytes("for (int c = 0; c < 3; ++c) out[i * 3 + c] = in[(int)(i * 1.25f) * 3 + c] ^ c;", 3,
              [&](size_t at) { return in[at / 3 * 5 / 4 * 3 + at % 3] ^ at % 3; });
  check_bytes("int v = in[i]; for (int c = 0; c < 6; ++c) out[i * 6 + c] = v * (c + 3) >> 1;", 6,
              [&](size_t at) { return in[at / 6] * (at % 6 + 3) >> 1; });
}

TEST_CASE("a kernel that cannot tell its x runs in groups of any shape") {
  const Session cl(devices().front());
  const Kernel kernel = cl.kernel(R"(kernel void run(global int* out, global const int* in) {
    local int column[64];
    const int y = get_local_id(1), mine = in[get_global_id(1)] * 3;
    column[y] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_group_id(0) * 64 + get_global_id(1)] = column[get_local_size(1) - 1 - y] + mine * 1000;
  })",
                                  "run");
  std::vector<int> in(64);
  std::iota(in.begin(), in.end(), 0);
  for (const auto& [width, height] : {std::pair<size_t, size_t>{1, 64}, {1, 2}, {3, 16}, {1024, 1}}) {
    CAPTURE(width, height);
    std::vector<int> right(128);
    for (size_t i = 0; i < right.size(); ++i) right[i] = (i % 64 ^ (height - 1)) * 3 + i % 64 * 3000;
    const Mem out = cl.buffer(std::vector<int>(128));
    cl.run(kernel, {{2 * width, 64}, {width, height}}, out, cl.buffer(in));
    CHECK(cl.read<int>(out) == right);
  }
}

TEST_CASE("sums of the products and of the differences of bytes") {
  const auto dot = [](auto* a, auto* b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]; };
  check_pixels<int, uint8_t>("uint", "uchar4", 4, "dot(a[i], b[i])", dot);
  check_pixels<int, int8_t>("int", "char4", 4, "dot(a[i], b[i])", dot);
  check_pixels<int, uint8_t>("int", "uchar4", 4, "a[i].x * 255 + a[i].y * 250 + a[i].w * 199 + b[i].z - 70000",
                             [](auto* a, auto* b) { return a[0] * 255 + a[1] * 250 + a[3] * 199 + b[2] - 70000; });
  check_pixels<int, int8_t>("int", "char4", 4, "a[i].x * -128 + a[i].y * 127 + a[i].z * -99 + a[i].w * 1001",
                            [](auto* a, auto*) { return a[0] * -128 + a[1] * 127 + a[2] * -99 + a[3] * 1001; });
  check_pixels<uint16_t, uint8_t>("ushort", "uchar", 1, "abs_diff(a[i], b[i]) + a[i] * 9",
                                  [](auto* a, auto* b) { return std::abs(*a - *b) + *a * 9; });
  std::string differences = "0";
  for (int k = 0; k < 16; ++k) differences += concat(" + abs_diff(a[i * 16 + ", k, "], b[i * 16 + ", k, "])");
  check_pixels<int, uint8_t>("int", "uchar", 16, differences, [](auto* a, auto* b) {
    return std::transform_reduce(a, a + 16, b, 0, std::plus(), [](int x, int y) { return std::abs(x - y); });
  });
}

}  // namespace cruller::test
