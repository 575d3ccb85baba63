// Maths at the ends of its range. Gen7 always flushes denormals, and later chips do when the build asks.
#include <catch2/catch.hpp>
#include <cmath>

#include "chips.h"

namespace cruller::test {
namespace {

template <class T>
T evaluated(const Session& cl, const std::string& expression, T x, T y, const char* options = "") {
  const Mem values = cl.buffer(std::vector{x, y});
  const std::string type = sizeof(T) == 8 ? "double" : "float";
  const std::string source =
      "kernel void run(global " + type + "* p) {" + type + " x = p[0], y = p[1]; int n;" + "*p = " + expression + "; }";
  cl.run(cl.kernel(source, "run", options), {{1}}, values);
  return cl.read<T>(values)[0];
}

}  // namespace

TEST_CASE("Maths is right where a flushed denormal lies on the way to its result") {
  struct Case {
    const char* expression;
    float x;
    float y;
    float expected;
  };
  int quotient = 0;
  std::remquo(0x1.31dd86p-101F, 0x1.15b502p-126F, &quotient);
  const Case cases[] = {
      {"fmod(x, y)", 0x1.3d06p-99F, 0x1.baf48p-121F, std::fmod(0x1.3d06p-99F, 0x1.baf48p-121F)},
      {"(remquo(x, y, &n), n % 8)", 0x1.31dd86p-101F, 0x1.15b502p-126F, static_cast<float>(quotient % 8)},
      {"nextafter(x, y)", 0x1.fffffcp-127F, 1, 0x1p-126F},
      {"cbrt(x)", 0x1p-134F, 0, 0},
      {"frexp(x, &n)", 0x1p-140F, 0, 0},
      {"half_divide(x, y)", 0x1p127F, 0x1p127F, 1},
  };
  for (const size_t chip : {size_t{0}, chip_names.size() - 1}) {
    for (const auto& [expression, x, y, expected] : cases) {
      INFO(expression << " on " << chip_names[chip]);
      CHECK(evaluated(cpu_and_chips()[1 + chip], expression, x, y, "-cl-denorms-are-zero") == expected);
    }
  }
}

TEST_CASE("The lesser or greater of two flushed denormals is the right one, or zero") {
  constexpr float small = 0x1p-140F, large = 0x1p-130F;
  const std::pair<const char*, float> cases[] = {
      {"fmin(x, y)", small}, {"fmax(x, y)", large}, {"minmag(x, y)", small}, {"maxmag(x, y)", large}};
  for (const size_t chip : {size_t{0}, chip_names.size() - 1}) {
    for (const auto& [expression, expected] : cases) {
      for (const auto& [x, y] : {std::pair{small, large}, std::pair{large, small}}) {
        const float result = evaluated(cpu_and_chips()[1 + chip], expression, x, y, "-cl-denorms-are-zero");
        INFO(expression << " on " << chip_names[chip] << " gave " << std::hexfloat << result);
        CHECK((result == expected || result == 0));
      }
    }
  }
}

TEST_CASE("Two functions of large doubles each read an aligned table") {
  CHECK(evaluated(cpu_and_chips()[1], "sin(x) + cos(y) + tan(x)", 1e300, 1e200) ==
        Approx(std::sin(1e300) + std::cos(1e200) + std::tan(1e300)).epsilon(1e-12));
}

}  // namespace cruller::test
