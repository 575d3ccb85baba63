#include <catch2/catch.hpp>

#include "common/error.h"
#include "support/opencl.h"

namespace cruller::test {

// On Arm, these take an instruction that may not lie at a page's end, and a page may be larger than an image's.
TEST_CASE("a program reaches and keeps variables that lie megabytes from its code", "[pages]") {
  constexpr int count = 1200;
  std::string variables, body;
  for (int i = 0; i < count; ++i) {
    variables += concat("volatile global int v", i, "[1100];\n");
    body += concat("sum += v", i, "[at] += ", i, ";\n");
  }
  const Session cl(devices().front());
  const Kernel kernel =
      cl.kernel(variables + "kernel void run(global int* p, int at) { int sum = 0;" + body + "*p = sum; }", "run",
                "-cl-std=CL3.0 -cruller-scalar");
  const Mem sum = cl.buffer(std::vector{0});
  for (int i = 0; i < 2; ++i) cl.run(kernel, {{1}}, sum, 7);
  CHECK(cl.read<int>(sum)[0] == count * (count - 1));
}

}  // namespace cruller::test
