#include <catch2/catch.hpp>
#include <cstdlib>

#include "support/kernel_generator.h"

namespace cruller::test {
namespace {

unsigned number_from(const char* variable, unsigned otherwise) {
  const char* text = std::getenv(variable);
  return text ? std::stoul(text) : otherwise;
}

void compare_paths(unsigned first, unsigned count) {
  const Session session(devices().front()), oracle(devices().back());
  for (unsigned seed = first; seed < first + count; ++seed) {
    const Workload workload = generate_kernel(seed);
    const char* lanes =
        std::array{"", "-cruller-lanes=8 -cruller-items-across=2", "-cruller-lanes=16 -cruller-items-down=2",
                   "-cruller-lanes=32 -cruller-items-down=3"}[seed % 4];
    INFO("seed " << seed << " " << lanes << "\n" << workload.source());
    CHECK_NOTHROW([&] {
      const Workload::Prepared vectorised = workload.prepare(session, lanes);
      const auto program = ask<cl_program>(clGetKernelInfo, vectorised.kernel, CL_KERNEL_PROGRAM);
      CHECK_THAT(session.log(program), !Catch::Contains("one work-item at a time"));
      check(session.enqueue(vectorised.kernel, workload.grid()));
      CHECK(workload.difference(vectorised.read(), workload.run(oracle, "-cruller-scalar")).empty());
    }());
  }
}

}  // namespace

// GENERATOR_FIRST and GENERATOR_COUNT choose the seeds. With CRULLER_DEVICE=cuda,cpu the first device is under test.
TEST_CASE("Generated kernels give the same results vectorised as on the scalar path") {
  compare_paths(number_from("GENERATOR_FIRST", 0), number_from("GENERATOR_COUNT", 20));
}

// Left as LLVM's passes make it, this kernel's code for AVX-512 sends the code generator into an endless loop.
TEST_CASE("A kernel in which two flags choose masks compiles") { compare_paths(8063, 1); }

}  // namespace cruller::test
