// Mesa's Vulkan driver for Gen7 and Gen8, unmodified, on the chips that Intel's OpenCL driver refuses.
#include <bit>
#include <cstring>
#include <functional>

#include "other_drivers.h"

namespace cruller::test {
namespace {

uint32_t input_word(uint32_t i) { return i * 2654435761U ^ i >> 3; }

/// Sums `term` over the indices from `first` up to `end`.
uint32_t sum_over(uint32_t first, uint32_t end, const std::function<uint32_t(uint32_t)>& term) {
  uint32_t sum = 0;
  for (uint32_t i = first; i < end; ++i) sum += term(i);
  return sum;
}

struct Shader {
  const char* name;
  std::string body;
  /// What `dst[i]` ends as, given `i` and `src[i]`.
  uint32_t (*expected)(uint32_t i, uint32_t x);
};

const std::string fill_image =
    "ivec2 at = ivec2(i % 32, i / 32); if (pass == 0) imageStore(image, at, unpackUnorm4x8(x & 0xfcfcfcfcu)); else ";

const Shader shaders[] = {
    {"integers", "dst[i] = (x * (x >> 7) + i) ^ uint(int(x) >> 3);",
     [](uint32_t i, uint32_t x) { return (x * (x >> 7) + i) ^ static_cast<int32_t>(x) >> 3; }},
    {"division", "uint high, low; umulExtended(x, x ^ 0x5555u, high, low); dst[i] = high + x / (i + 3) + x % (i + 7);",
     [](uint32_t i, uint32_t x) -> uint32_t { return (uint64_t{x} * (x ^ 0x5555) >> 32) + x / (i + 3) + x % (i + 7); }},
    {"bits", "dst[i] = bitCount(x) + 64 * findMSB(x | 1u) + 4096 * bitfieldExtract(x, int(i % 20), 9);",
     [](uint32_t i, uint32_t x) -> uint32_t {
       return std::popcount(x) + 64 * (std::bit_width(x | 1) - 1) + 4096 * (x >> i % 20 & 511);
     }},
    {"floats",
     "float f = float(x & 1023u); dst[i] = uint(fma(f, f, 3.0) + floor(f / 4.0) + min(f, 100.0) + round(sqrt(f * f)));",
     [](uint32_t, uint32_t x) { return x %= 1024, x * x + 3 + x / 4 + std::min(x, 100U) + x; }},
    {"branches",
     "if ((x & 1u) != 0) { if (x > 1u << 31) dst[i] = src[i + 1]; else dst[i] = src[i + 2] + 1; } else if (i > 9) "
     "dst[i] = 7;",
     [](uint32_t i, uint32_t x) {
       return x & 1 ? (x > 1U << 31 ? input_word(i + 1) : input_word(i + 2) + 1) : i > 9 ? 7 : 0;
     }},
    {"divergent_loop",
     "uint n = 0; for (uint v = i + 1; v != 1; ++n) v = (v & 1u) != 0 ? 3 * v + 1 : v / 2; dst[i] = n;",
     [](uint32_t i, uint32_t) {
       uint32_t steps = 0;
       for (uint32_t v = i + 1; v != 1; ++steps) v = v & 1 ? 3 * v + 1 : v / 2;
       return steps;
     }},
    {"break_and_continue",
     "uint sum = 0; for (uint a = 0; a < x % 7; ++a) for (uint b = 0;; ++b) { if (b > i % 5) break; if ((src[i + b] & "
     "2u) != 0) continue; sum += src[a] + b; } dst[i] = sum;",
     [](uint32_t i, uint32_t x) {
       return sum_over(0, x % 7, [&](uint32_t a) {
         return sum_over(0, i % 5 + 1, [&](uint32_t b) { return input_word(i + b) & 2 ? 0 : input_word(a) + b; });
       });
     }},
    {"scratch_space",
     "uint own[200]; for (uint k = 0; k < 200; ++k) own[(k + x % 9) % 200] = src[i + k]; dst[i] = own[20 + x % 100];",
     [](uint32_t i, uint32_t x) { return input_word(i + 20 + x % 100 - x % 9); }},
    {"shared_memory", "tile[me] = x; barrier(); dst[i] = tile[63 - me];",
     [](uint32_t i, uint32_t) { return input_word(i ^ 63); }},
    {"barriers_in_a_loop",
     "tile[me] = x; for (uint span = 32; span > 0; span /= 2) { barrier(); if (me < span) tile[me] += tile[me + span]; "
     "} barrier(); dst[i] = tile[0];",
     [](uint32_t i, uint32_t) { return sum_over(i & ~63, (i | 63) + 1, input_word); }},
    {"shared_atomics", "tile[me] = 0; barrier(); atomicAdd(tile[x >> 26], 1); barrier(); dst[i] = tile[me];",
     [](uint32_t i, uint32_t) {
       return sum_over(i & ~63, (i | 63) + 1, [&](uint32_t j) { return input_word(j) >> 26 == i % 64; });
     }},
    {"global_atomics", "atomicAdd(dst[x >> 24], i); if (pass == 0) atomicCompSwap(dst[256 + i], i & 1u, x);",
     [](uint32_t i, uint32_t) {
       return i < 256 ? 2 * sum_over(
                                0, 1024, [&](uint32_t j) { return input_word(j) >> 24 == i ? j : 0; })
              : i & 1 ? 0
                      : input_word(i - 256);
     }},
    {"image_fetch", fill_image + "dst[i] = packUnorm4x8(texelFetch(sampled, at.yx, 0));",
     [](uint32_t i, uint32_t) { return input_word(i % 32 * 32 + i / 32) & 0xfcfcfcfc; }},
    {"image_filter",
     fill_image + "dst[i] = packUnorm4x8(textureLod(sampled, (vec2(at) + vec2(1.0, 0.5)) / 32.0, 0.0));",
     [](uint32_t i, uint32_t x) {
       return (x & 0xfcfcfcfc) / 2 + (input_word(i / 32 * 32 + (i + 1) % 32) & 0xfcfcfcfc) / 2;
     }},
};

}  // namespace

TEST_CASE("Mesa's driver computes right results on the simulator", "[no-sanitizer]") {
  const TempDir folder;
  std::vector<std::string> files;
  for (const Shader& shader : shaders) files.push_back(compile_shader(shader.name, shader.body, folder));
  for (const char* chip : {"ivb", "byt", "hsw", "chv"}) {
    INFO(chip);
    dispatch_with_mesa(chip, files, folder);
    for (size_t s = 0; s < files.size(); ++s) {
      std::vector<uint32_t> actual(1024);
      std::memcpy(actual.data(), read_file(files[s] + ".out").data(), 4 * actual.size());
      uint32_t right = 0;
      while (right < actual.size() && actual[right] == shaders[s].expected(right, input_word(right))) ++right;
      INFO(shaders[s].name);
      CHECK(right == actual.size());
    }
  }
}

}  // namespace cruller::test
